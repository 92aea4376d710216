package dev.scheduler.client;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names and durations as the service writes and takes them. The SDK checks them itself because a
 * Kafka producer hears nothing of a rejection.
 */
final class Forms {
  private static final int MAX_TEXT_CHARACTERS = 256;
  private static final Pattern NAME = Pattern.compile("(?!\\.)[A-Za-z0-9._:@-]{1,128}");
  private static final Pattern DURATION_PART = Pattern.compile("(\\d+(?:\\.\\d+)?)(ms|s|m|h|d)");

  private Forms() {}

  /** Checks an id, ordering key or type. */
  static String text(String field, String value) {
    if (value.isEmpty() || value.codePointCount(0, value.length()) > MAX_TEXT_CHARACTERS) {
      throw new IllegalArgumentException(field + " must have 1 to 256 characters");
    }
    for (int i = 0; i < value.length(); ) {
      int character = value.codePointAt(i);
      if (Character.isISOControl(character)
          || Character.getType(character) == Character.SURROGATE) {
        throw new IllegalArgumentException(
            field + " must not hold a control character or half of a surrogate pair");
      }
      i += Character.charCount(character);
    }
    return value;
  }

  /** Checks the name of a tenant, pool or worker. */
  static String name(String field, String value) {
    if (!NAME.matcher(value).matches()) {
      throw new IllegalArgumentException(
          field + " must be 1 to 128 of A-Z a-z 0-9 . _ - : @ and not start with a dot");
    }
    return value;
  }

  static Duration notNegative(String field, Duration value) {
    if (value.isNegative()) {
      throw new IllegalArgumentException(field + " must not be negative");
    }
    return value;
  }

  /** Writes a duration, rounded up so that nothing happens early. */
  static String duration(String field, Duration value) {
    return notNegative(field, value).plusNanos(999_999).toMillis() + "ms";
  }

  /** Writes a time limit. Zero would leave the task no time to run. */
  static String limit(String field, Duration value) {
    if (value.isZero()) {
      throw new IllegalArgumentException(field + " must be above zero");
    }
    return duration(field, value);
  }

  /** Reads a duration of a reply, such as {@code 20s} or {@code 1m30s}. */
  static Optional<Duration> parseDuration(String text) {
    double millis = 0;
    Matcher part = DURATION_PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        return Optional.empty();
      }
      long unitMillis =
          switch (part.group(2)) {
            case "ms" -> 1;
            case "s" -> 1_000;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            default -> 86_400_000;
          };
      millis += Double.parseDouble(part.group(1)) * unitMillis;
    }
    return millis < 1 ? Optional.empty() : Optional.of(Duration.ofMillis((long) millis));
  }
}
