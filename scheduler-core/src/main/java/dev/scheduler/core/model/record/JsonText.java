package dev.scheduler.core.model.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.scheduler.core.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * A record's bytes as JSON text, and the words for bytes that are not.
 *
 * <p>The JDK decodes the bytes before Jackson sees them. Jackson's own decoding lets overlong and
 * surrogate sequences pass, which would then be pasted into replies.
 */
final class JsonText {
  static final String UTF_16 =
      "the text is UTF-16, as Windows PowerShell saves it; save it as UTF-8";

  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final int SHOWN_TOKEN_CHARACTERS = 32;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          // Payloads' keys are often unique, and a shared table of them is copied for each new one.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .errorReportConfiguration(
              ErrorReportConfiguration.builder()
                  .maxErrorTokenLength(SHOWN_TOKEN_CHARACTERS)
                  .build())
          .build();

  /** The endings of Jackson's messages that speak of its own settings. */
  private static final Pattern PARSER_ADVICE =
      Pattern.compile("(: enable `| \\(not recognized as| \\(for \\w+ starting| \\(consider).*");

  private final byte[] bytes;
  private final char[] chars;
  private final int length;

  private JsonText(byte[] bytes, CharBuffer text) {
    this.bytes = bytes;
    this.chars = text.array();
    this.length = text.limit();
    if (length > 0 && chars[0] == BYTE_ORDER_MARK) {
      chars[0] = ' ';
    }
  }

  static JsonText decode(byte[] bytes) throws InvalidRecordException {
    if (bytes.length >= 2 && startsUtf16(bytes[0], bytes[1])) {
      throw new InvalidRecordException(UTF_16);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      return new JsonText(bytes, UTF_8.newDecoder().decode(in));
    } catch (CharacterCodingException e) {
      throw new InvalidRecordException(
          "not valid UTF-8 at byte " + (in.position() + 1) + " of the record; save it as UTF-8");
    }
  }

  /** Whether a text's first two bytes are a byte order mark of UTF-16, or a bracket in it. */
  static boolean startsUtf16(int first, int second) {
    return switch ((first & 0xFF) << 8 | (second & 0xFF)) {
      case 0xFFFE, 0xFEFF, '{', '[', '{' << 8, '[' << 8 -> true;
      default -> false;
    };
  }

  /**
   * The refusal of a record that has not ended within the limit. One that merely lacks a closing
   * brace swallows its neighbours, and its author should hear of the brace and not of the size.
   */
  static InvalidRecordException unended(byte[] start) throws IOException {
    JsonText text = new JsonText(start, UTF_8.decode(ByteBuffer.wrap(start)));
    try (JsonParser parser = text.parser()) {
      parser.nextToken();
      parser.skipChildren();
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      // A fault in the last token may be nothing but the cut.
      if (place != null && place.getCharOffset() < text.length - SHOWN_TOKEN_CHARACTERS) {
        return malformed(e, "");
      }
    }
    return InvalidRecordException.oversized();
  }

  /** Words a fault of syntax, after a prefix that names the field if one is known. */
  static InvalidRecordException malformed(JsonProcessingException e, String prefix) {
    if (e instanceof StreamConstraintsException) {
      return new InvalidRecordException(
          prefix + "nested too deep; the limit is " + Limits.NESTING + " levels for the record");
    }
    String cause = Names.visible(String.valueOf(e.getOriginalMessage()));
    if (e instanceof JsonEOFException || cause.startsWith("Unexpected end-of-input")) {
      return new InvalidRecordException(
          prefix + "not valid JSON: the record ends before a closing quote, bracket or brace");
    }
    JsonLocation place = e.getLocation();
    String where =
        place == null
            ? ""
            : " at line "
                + place.getLineNr()
                + ", column "
                + place.getColumnNr()
                + " of the record";
    return new InvalidRecordException(
        prefix + "not valid JSON" + where + ": " + PARSER_ADVICE.matcher(cause).replaceFirst(""));
  }

  JsonParser parser() throws IOException {
    return JSON.createParser(chars, 0, length);
  }

  /** Passes the value that the parser is at, and gives the very bytes that it was written in. */
  Bytes takeValue(JsonParser parser) throws IOException {
    int from = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren();
    parser.finishToken();
    int to = (int) parser.currentLocation().getCharOffset();
    if (length == bytes.length) {
      return Bytes.wrap(Arrays.copyOfRange(bytes, from, to));
    }
    // Valid UTF-8 has one form for each character, so encoding gives back what was decoded.
    return Bytes.utf8(new String(chars, from, to - from));
  }

  /** Refuses anything but white space after the parser's place. */
  void requireEnd(JsonParser parser) throws InvalidRecordException {
    for (int at = (int) parser.currentLocation().getCharOffset(); at < length; at++) {
      if (" \t\r\n".indexOf(chars[at]) < 0) {
        throw new InvalidRecordException(
            "the record is followed by "
                + Names.quote(new String(chars, at, length - at))
                + "; a Kafka value holds exactly one JSON object");
      }
    }
  }
}
