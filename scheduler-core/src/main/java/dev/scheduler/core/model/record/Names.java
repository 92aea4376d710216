package dev.scheduler.core.model.record;

import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The rules for the names that users choose, and safe ways to show them. */
public final class Names {
  private static final int NAME_CHARACTERS = 128;
  private static final int TEXT_CHARACTERS = 256;
  private static final int SHOWN_CHARACTERS = 64;

  private Names() {}

  /**
   * Returns the name of a tenant, pool or worker.
   *
   * @throws IllegalArgumentException naming {@code field} and the rule that the value breaks
   */
  public static String checkName(String field, String value) {
    checkLength(field, value, NAME_CHARACTERS);
    if (value.charAt(0) == '.') {
      throw refused(field, value, "must not start with a dot");
    }
    for (int i = 0; i < value.length(); i++) {
      if (!allowedInName(value.charAt(i))) {
        String character = quote(Character.toString(value.codePointAt(i)));
        throw refused(
            field, value, "contains the character " + character + "; use A-Z a-z 0-9 . _ - : @");
      }
    }
    return value;
  }

  /**
   * Returns an id, ordering key or type.
   *
   * @throws IllegalArgumentException naming {@code field} and the rule that the value breaks
   */
  public static String checkText(String field, String value) {
    checkLength(field, value, TEXT_CHARACTERS);
    for (int i = 0; i < value.length(); ) {
      int point = value.codePointAt(i);
      if (Character.isISOControl(point)) {
        throw refused(
            field, value, "contains the control character " + quote(Character.toString(point)));
      }
      // UTF-8 cannot hold a lone surrogate, so two different ids would be stored as the same bytes.
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw refused(field, value, "contains a lone surrogate, which is half of a character");
      }
      i += Character.charCount(point);
    }
    return value;
  }

  /** A user's text in quotes, shortened, on one line, and with invisible characters spelled out. */
  public static String quote(String text) {
    String start = start(text, SHOWN_CHARACTERS);
    String escaped = visible(start.replace("\\", "\\\\").replace("\"", "\\\""));
    return '"' + escaped + (start.length() < text.length() ? "...\"" : "\"");
  }

  /** The one of {@code known}, which must not be empty, that {@code given} most resembles. */
  public static String nearest(String given, Collection<String> known) {
    String wanted = fold(start(given, SHOWN_CHARACTERS));
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    // Edits alone would take "timeoutSeconds" or "key" to some unrelated name of a similar length.
    return known.stream()
        .min(
            Comparator.comparing((String name) -> edits.apply(wanted, fold(name)) > 1)
                .thenComparing(name -> !overlap(wanted, fold(name)))
                .thenComparing(name -> edits.apply(wanted, fold(name))))
        .orElseThrow(() -> new IllegalArgumentException("no names are known"));
  }

  /** A field's name without what may vary between its spellings. */
  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
  }

  /** Escapes what would break a line, steer a terminal or not be seen. */
  static String visible(String text) {
    StringBuilder out = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      switch (point) {
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default -> {
          if (invisible(point)) {
            for (char unit : Character.toChars(point)) {
              out.append("\\u").append(HexFormat.of().toHexDigits(unit));
            }
          } else {
            out.appendCodePoint(point);
          }
        }
      }
    }
    return out.toString();
  }

  private static boolean invisible(int point) {
    int type = Character.getType(point);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.SURROGATE
        || (point != ' ' && Character.isSpaceChar(point));
  }

  private static boolean overlap(String one, String other) {
    return Math.min(one.length(), other.length()) >= 3
        && (one.contains(other) || other.contains(one));
  }

  private static String start(String text, int characters) {
    return longerThan(text, characters)
        ? text.substring(0, text.offsetByCodePoints(0, characters))
        : text;
  }

  private static boolean longerThan(String text, int characters) {
    return text.length() > characters && text.codePointCount(0, text.length()) > characters;
  }

  private static boolean allowedInName(char c) {
    return (c >= 'a' && c <= 'z')
        || (c >= 'A' && c <= 'Z')
        || (c >= '0' && c <= '9')
        || "._-:@".indexOf(c) >= 0;
  }

  private static void checkLength(String field, String value, int limit) {
    if (value.isEmpty()) {
      throw new IllegalArgumentException(field + ": must not be empty");
    }
    if (longerThan(value, limit)) {
      throw refused(field, value, "is too long; the limit is " + limit + " characters");
    }
  }

  private static IllegalArgumentException refused(String field, String value, String cause) {
    return new IllegalArgumentException(field + ": " + quote(value) + " " + cause);
  }
}
