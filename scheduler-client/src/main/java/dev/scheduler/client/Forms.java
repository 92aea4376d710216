package dev.scheduler.client;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;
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
  private static final Pattern DURATION_PART =
      Pattern.compile(" *(\\d{1,18}(?:\\.\\d{1,9})?) *([a-z]+)");

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendPattern("['T'][ ]")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[XXX][XX][X]['['VV']']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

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

  /** Reads a time of RFC 3339, or one of the looser forms that the service takes. */
  static Instant readTime(String field, String text) {
    try {
      return OffsetDateTime.parse(text.strip(), TIME).toInstant();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          field + " must be a time with an offset, such as 2030-01-15T08:00:00Z", e);
    }
  }

  /** Reads a duration, such as {@code 1m30s}, {@code 5 minutes} or {@code PT15M}. */
  static Duration readDuration(String field, String text) {
    return parseDuration(text)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    field + " must be a duration with a unit, such as 90s or 1h30m"));
  }

  static Optional<Duration> parseDuration(String given) {
    String text = given.strip().toLowerCase(Locale.ROOT);
    try {
      return Optional.of(
          text.equals("0")
              ? Duration.ZERO
              : text.startsWith("p") ? Duration.parse(text) : sumOfParts(text));
    } catch (DateTimeException | ArithmeticException malformed) {
      return Optional.empty();
    }
  }

  private static Duration sumOfParts(String text) {
    BigDecimal millis = BigDecimal.ZERO;
    Matcher part = DURATION_PART.matcher(text);
    int at = 0;
    do {
      if (!part.region(at, text.length()).lookingAt()) {
        throw new DateTimeException("no number and unit");
      }
      long unitMillis =
          switch (part.group(2)) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            case "w", "week", "weeks" -> 604_800_000;
            default -> throw new DateTimeException("an unknown unit");
          };
      millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unitMillis)));
      at = part.end();
    } while (at < text.length());
    return Duration.ofMillis(millis.setScale(0, RoundingMode.CEILING).longValueExact());
  }
}
