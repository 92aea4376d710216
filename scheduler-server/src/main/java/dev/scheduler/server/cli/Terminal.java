package dev.scheduler.server.cli;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;

/** Tells whether a stream is a terminal, and makes users' text safe to show there. */
final class Terminal {
  private Terminal() {}

  /**
   * Whether a stream such as {@code /dev/stderr} is a terminal, as far as Linux tells. Java's
   * console cannot answer for one stream alone.
   */
  static boolean isAt(String stream) {
    try {
      String device = Path.of(stream).toRealPath().toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException pipeOrSocket) {
      return false;
    }
  }

  /** Standard input, if a person types it. */
  static Optional<Reader> keyboard() {
    return isAt("/dev/stdin")
        ? Optional.of(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        : Optional.empty();
  }

  /** Spells out what would break a line, steer a terminal or reorder the text around it. */
  static String escape(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    text.codePoints().forEach(point -> append(shown, point));
    return shown.toString();
  }

  /** As {@link #escape}, but cuts the text to the given number of characters. */
  static String brief(String text, int characters) {
    return text.codePointCount(0, text.length()) <= characters
        ? escape(text)
        : escape(text.substring(0, text.offsetByCodePoints(0, characters))) + "...";
  }

  private static void append(StringBuilder shown, int point) {
    switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          shown.append(spelled(point));
      default -> shown.appendCodePoint(point);
    }
  }

  private static String spelled(int point) {
    return switch (point) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> {
        StringBuilder units = new StringBuilder();
        for (char unit : Character.toChars(point)) {
          units.append("\\u").append(HexFormat.of().toHexDigits(unit));
        }
        yield units.toString();
      }
    };
  }
}
