package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;

/**
 * The start of a text that is too long to keep. A handler that has read only the start of some
 * output returns one. The task's result is then a string that ends with a note of the whole size.
 */
public final class Excerpt {
  private final String start;
  private final String wholeSize;

  private Excerpt(String start, String wholeSize) {
    this.start = start;
    this.wholeSize = wholeSize;
  }

  /** The start of a text that had this many bytes. */
  public static Excerpt of(String start, long wholeBytes) {
    return new Excerpt(start, wholeBytes + " bytes");
  }

  /** The start of a text that was not read to its end. */
  public static Excerpt ofAtLeast(String start, long readBytes) {
    return new Excerpt(start, "at least " + readBytes + " bytes");
  }

  /** Keeps no more of a whole text than could ever be sent. */
  static Excerpt ofWhole(String text) {
    return of(
        text.substring(0, Math.min(text.length(), Result.MAX_BYTES)), text.getBytes(UTF_8).length);
  }

  /**
   * As much of the start as fits, and the note. As a JSON string it takes at most {@code maxBytes},
   * unless the note alone takes more.
   *
   * @param reason words to end the note with
   */
  String fit(int maxBytes, String reason) {
    String note = "… [cut: truncated from " + wholeSize + reason + "]";
    int room = maxBytes - note.getBytes(UTF_8).length - "\"\"".length();
    int end = 0;
    while (end < start.length()) {
      int character = start.codePointAt(end);
      room -= jsonBytes(character);
      if (room < 0) {
        break;
      }
      end += Character.charCount(character);
    }
    return start.substring(0, end) + note;
  }

  /** The bytes that Jackson writes for a character. It escapes each half of a surrogate pair. */
  private static int jsonBytes(int character) {
    if (character < ' ' || character == '"' || character == '\\') {
      return JsonStringEncoder.getInstance().quoteAsString(Character.toString(character)).length;
    }
    if (Character.isSupplementaryCodePoint(character) || Character.isSurrogate((char) character)) {
      return 6 * Character.charCount(character);
    }
    return character < 0x80 ? 1 : character < 0x800 ? 2 : 3;
  }
}
