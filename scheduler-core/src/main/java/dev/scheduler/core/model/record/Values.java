package dev.scheduler.core.model.record;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Locale;

/** Reads the value that a parser is at, in the forms that people send for its kind of field. */
final class Values {
  private Values() {}

  /** Whether the value is {@code null} or {@code ""}. */
  static boolean absent(JsonParser parser) throws IOException {
    return parser.hasToken(JsonToken.VALUE_NULL)
        || (parser.hasToken(JsonToken.VALUE_STRING) && parser.getTextLength() == 0);
  }

  static String string(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    if (!parser.hasToken(JsonToken.VALUE_STRING)) {
      throw mismatch(parser, field, "a string");
    }
    return parser.getText();
  }

  /** A string, or the digits of a whole number of any size. */
  static String stringOrDigits(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    if (parser.hasToken(JsonToken.VALUE_STRING) || parser.hasToken(JsonToken.VALUE_NUMBER_INT)) {
      return parser.getText();
    }
    // Not even 7.0: an id that has been through floating point may have lost digits.
    throw mismatch(parser, field, "a string, or a whole number in plain digits");
  }

  /** A whole number, also in quotes or with a fraction of zero. */
  static long whole(JsonParser parser, RecordField field, long min, long max)
      throws IOException, InvalidRecordException {
    try {
      long value = Long.parseLong(withoutZeroFraction(parser.getText().strip()));
      if (value >= min && value <= max) {
        return value;
      }
    } catch (NumberFormatException e) {
      throw notWhole(parser, field, min, max);
    }
    throw notWhole(parser, field, min, max);
  }

  static long timeMs(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    try {
      return Times.parseMs(scalar(parser, field, "a time like \"2030-01-15T08:00:00Z\""));
    } catch (IllegalArgumentException e) {
      throw field.refused(String.valueOf(e.getMessage()));
    }
  }

  static long durationMs(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    try {
      return Durations.parseMs(scalar(parser, field, "a duration like \"90s\""));
    } catch (IllegalArgumentException e) {
      throw field.refused(String.valueOf(e.getMessage()));
    }
  }

  /** True or false, also in quotes. */
  static boolean flag(JsonParser parser, RecordField field)
      throws IOException, InvalidRecordException {
    return switch (parser.getText().strip().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw mismatch(parser, field, "true or false");
    };
  }

  static TaskRecord.Op op(JsonParser parser) throws IOException, InvalidRecordException {
    return switch (parser.getText().strip().toLowerCase(Locale.ROOT)) {
      case "schedule" -> TaskRecord.Op.SCHEDULE;
      case "replace" -> TaskRecord.Op.REPLACE;
      case "cancel" -> TaskRecord.Op.CANCEL;
      case "signal" -> TaskRecord.Op.SIGNAL;
      case "cancel-all", "cancel_all", "cancelall" -> TaskRecord.Op.CANCEL_ALL;
      default ->
          throw mismatch(parser, RecordField.OP, "schedule, replace, cancel, cancel-all or signal");
    };
  }

  static InvalidRecordException mismatch(JsonParser parser, RecordField field, String expected)
      throws IOException {
    return field.refused("must be " + expected + ", not " + describe(parser));
  }

  static String describe(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> "an object";
      case START_ARRAY -> "an array";
      case VALUE_STRING -> "the string " + Names.quote(parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "the number " + Names.quote(parser.getText());
      default -> parser.getText();
    };
  }

  /** Numbers pass too, so that the refusal can say why a bare one will not do. */
  private static String scalar(JsonParser parser, RecordField field, String expected)
      throws IOException, InvalidRecordException {
    if (!parser.hasToken(JsonToken.VALUE_STRING) && !parser.currentToken().isNumeric()) {
      throw mismatch(parser, field, expected);
    }
    return parser.getText();
  }

  private static String withoutZeroFraction(String number) {
    int end = number.length();
    while (end > 0 && number.charAt(end - 1) == '0') {
      end--;
    }
    return end > 0 && number.charAt(end - 1) == '.' ? number.substring(0, end - 1) : number;
  }

  private static InvalidRecordException notWhole(
      JsonParser parser, RecordField field, long min, long max) throws IOException {
    return mismatch(parser, field, "a whole number from " + min + " to " + max);
  }
}
