package dev.scheduler.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time as a customer would give it. */
final class RoughTime {
  private static final Pattern LOCAL =
      Pattern.compile(
          "(?i)(?:(today|yesterday|\\d{4}-\\d\\d-\\d\\d)[ t]+)?(\\d{1,2}:\\d\\d(?::\\d\\d)?)");

  private RoughTime() {}

  /**
   * Reads a whole time, one with no offset, a time of day, or how long ago. A time of day alone is
   * the last that has passed. Throws {@link IllegalArgumentException}.
   */
  static Instant parse(String given, ZonedDateTime now) {
    String text = given.strip();
    Matcher local = LOCAL.matcher(text);
    if (text.equalsIgnoreCase("now")) {
      return now.toInstant();
    } else if (!local.matches()) {
      return text.matches("\\d{4}-.*")
          ? Instant.ofEpochMilli(Times.parseMs(text))
          : now.toInstant().minusMillis(Durations.parseMs(text.replaceFirst("(?i)\\s*ago$", "")));
    }
    try {
      LocalTime time = LocalTime.parse(local.group(2), DateTimeFormatter.ofPattern("H:mm[:ss]"));
      String day =
          requireNonNullElse(
                  local.group(1), time.isAfter(now.toLocalTime()) ? "yesterday" : "today")
              .toLowerCase(Locale.ROOT);
      LocalDate date =
          day.equals("today")
              ? now.toLocalDate()
              : day.equals("yesterday") ? now.toLocalDate().minusDays(1) : LocalDate.parse(day);
      return date.atTime(time).atZone(now.getZone()).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException("there is no time " + Names.quote(text), e);
    }
  }
}
