package dev.scheduler.core.model.cron;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cron expression, with the meaning that Vixie cron gives it. */
public final class Cron {
  /** Stands for the next time where there is none. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final int LONGEST = 1_000;

  /**
   * How far ahead to search. Any day that exists comes within 40 years, so an expression with no
   * match by this horizon matches only times that the zone skips.
   */
  private static final long HORIZON_SECONDS = Duration.ofDays(100 * 366).toSeconds();

  private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");
  private static final Pattern ZONE_FIRST = Pattern.compile("(?i)(CRON_)?TZ=");
  private static final Map<String, String> MACROS =
      Map.of(
          "@yearly",
          "0 0 1 1 *",
          "@annually",
          "0 0 1 1 *",
          "@monthly",
          "0 0 1 * *",
          "@weekly",
          "0 0 * * 0",
          "@daily",
          "0 0 * * *",
          "@midnight",
          "0 0 * * *",
          "@hourly",
          "0 * * * *");

  /** Schedules that fire together mostly share a few expressions. */
  private static final Map<String, Cron> PARSED = new ConcurrentHashMap<>();

  private static final int MOST_PARSED = 1_000;

  private final long seconds;
  private final long minutes;
  private final long hours;
  private final Days days;
  private final long months;

  /**
   * Whether the second, minute or hour field is starred, so that the expression follows the wall
   * clock. If not, a skipped time runs when the gap ends, and a time in a repeated hour runs only
   * on the first pass.
   */
  private final boolean followsClock;

  private Cron(List<String> fields) {
    seconds = CronField.SECOND.values(fields.get(0));
    minutes = CronField.MINUTE.values(fields.get(1));
    hours = CronField.HOUR.values(fields.get(2));
    days = new Days(fields.get(3), fields.get(5));
    months = CronField.MONTH.values(fields.get(4));
    followsClock = fields.subList(0, 3).stream().anyMatch(CronField::starred);
  }

  /** The expression with one space between its fields and none around them. */
  public static String tidy(String expression) {
    return SPACES.matcher(expression).replaceAll(" ").strip();
  }

  /** Throws {@link IllegalArgumentException} that names the wrong field. */
  public static Cron parse(String expression) {
    if (PARSED.size() >= MOST_PARSED) {
      PARSED.clear();
    }
    return PARSED.computeIfAbsent(expression, Cron::read);
  }

  private static Cron read(String expression) {
    if (expression.length() > LONGEST) {
      throw new IllegalArgumentException("it may have " + LONGEST + " characters at most");
    }
    String text = tidy(expression);
    if (text.startsWith("@")) {
      text = macro(text);
    }
    if (ZONE_FIRST.matcher(text).lookingAt()) {
      throw new IllegalArgumentException("the time zone goes in zone, not in the expression");
    }
    List<String> fields = new ArrayList<>(text.isEmpty() ? List.of() : List.of(text.split(" ")));
    if (fields.size() == 5) {
      fields.add(0, "0");
    } else if (fields.size() != 6) {
      throw new IllegalArgumentException(
          "%s has %d fields; give 5 (minute, hour, day of month, month, day of week), or 6 with the second first%s"
              .formatted(
                  Names.quote(text),
                  fields.size(),
                  fields.size() == 7 ? ". For years, use startAt and endAt" : ""));
    }
    Cron cron = new Cron(fields);
    if (!cron.hasDays()) {
      throw CronField.DAY.refused(
          fields.get(3),
          "it never fires, since no month of " + Names.quote(fields.get(4)) + " has such a day");
    }
    return cron;
  }

  /** The first match strictly after {@code afterMs}, up to the year 9999, or {@link #NEVER}. */
  public long nextMs(long afterMs, ZoneRules zone) {
    long from = Math.floorDiv(afterMs, 1000) + 1;
    long limit = Math.min(from + HORIZON_SECONDS, Times.MAX_MS / 1000);
    // Each round takes one stretch in which the zone's offset does not change.
    while (from <= limit) {
      Instant start = Instant.ofEpochSecond(from);
      ZoneOffset offset = zone.getOffset(start);
      LocalDateTime local = LocalDateTime.ofEpochSecond(from, 0, offset);
      ZoneOffsetTransition change =
          followsClock ? null : zone.previousTransition(start.plusSeconds(1));
      if (change != null && change.isOverlap() && local.isBefore(change.getDateTimeBefore())) {
        local = change.getDateTimeBefore();
      } else if (change != null
          && change.isGap()
          && change.toEpochSecond() == from
          && first(change.getDateTimeBefore()).isBefore(local)) {
        return from * 1000;
      }
      long match = first(local).toEpochSecond(offset);
      ZoneOffsetTransition end = zone.nextTransition(start);
      if (end == null || match < end.toEpochSecond()) {
        return match <= limit ? match * 1000 : NEVER;
      }
      from = end.toEpochSecond();
    }
    return NEVER;
  }

  /** The first match on the wall clock, at or after a time. */
  private LocalDateTime first(LocalDateTime from) {
    LocalDateTime at = from;
    while (true) {
      YearMonth month = YearMonth.from(at);
      long dates = (months >> at.getMonthValue() & 1) == 0 ? 0 : days.in(Days.Shape.of(month));
      for (int day = next(dates, at.getDayOfMonth()); day < Long.SIZE; day = next(dates, day + 1)) {
        LocalTime time = first(day == at.getDayOfMonth() ? at.toLocalTime() : LocalTime.MIDNIGHT);
        if (time != null) {
          return month.atDay(day).atTime(time);
        }
      }
      at = month.plusMonths(1).atDay(1).atStartOfDay();
    }
  }

  private @Nullable LocalTime first(LocalTime from) {
    for (int hour = next(hours, from.getHour()); hour < Long.SIZE; hour = next(hours, hour + 1)) {
      boolean sameHour = hour == from.getHour();
      for (int minute = next(minutes, sameHour ? from.getMinute() : 0);
          minute < Long.SIZE;
          minute = next(minutes, minute + 1)) {
        int second =
            next(seconds, sameHour && minute == from.getMinute() ? from.toSecondOfDay() % 60 : 0);
        if (second < Long.SIZE) {
          return LocalTime.of(hour, minute, second);
        }
      }
    }
    return null;
  }

  /**
   * Whether any date matches. Trying every weekday is right because every month, a leap February
   * too, starts on every weekday in some year.
   */
  private boolean hasDays() {
    return Arrays.stream(Month.values())
        .filter(month -> (months >> month.getValue() & 1) != 0)
        .flatMapToInt(month -> IntStream.of(month.minLength(), month.maxLength()))
        .anyMatch(
            length ->
                IntStream.range(0, 7)
                    .anyMatch(weekday -> days.in(new Days.Shape(length, weekday)) != 0));
  }

  /** The least value in the set that is at least {@code from}, or 64 if there is none. */
  private static int next(long values, int from) {
    return Long.numberOfTrailingZeros(values >>> from << from);
  }

  private static String macro(String name) {
    String fields = MACROS.get(name.toLowerCase(Locale.ROOT));
    if (fields == null) {
      throw new IllegalArgumentException(
          "%s is none of %s; for an interval, give every in place of cron"
              .formatted(Names.quote(name), String.join(", ", new TreeSet<>(MACROS.keySet()))));
    }
    return fields;
  }
}
