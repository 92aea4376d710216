package dev.scheduler.core.model.cron;

import java.time.YearMonth;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The two day fields together: which days of a month they mean. */
final class Days {
  private static final int SUNDAY = 0;
  private static final int SATURDAY = 6;
  private static final Pattern FROM_END = Pattern.compile("(?i)L(?:-(\\d+))?(W)?");
  private static final Pattern NEAREST = Pattern.compile("(?i)(\\d+)W");
  private static final Pattern NTH = Pattern.compile("(?i)(\\w+?)(?:#(\\w+)|L)");

  /** All that the day fields can tell of a month. */
  record Shape(int length, int firstWeekday) {
    static Shape of(YearMonth month) {
      return new Shape(month.lengthOfMonth(), month.atDay(1).getDayOfWeek().getValue() % 7);
    }

    int weekday(int day) {
      return (firstWeekday + day - 1) % 7;
    }

    long only(int day) {
      return day >= 1 && day <= length ? 1L << day : 0;
    }

    /** The nearest of Monday to Friday within the month. */
    long nearestWorkday(int day) {
      if (only(day) == 0) {
        return 0;
      }
      return switch (weekday(day)) {
        case SATURDAY -> only(day == 1 ? day + 2 : day - 1);
        case SUNDAY -> only(day == length ? day - 2 : day + 1);
        default -> only(day);
      };
    }

    long where(IntPredicate test) {
      return IntStream.rangeClosed(1, length).filter(test).mapToLong(this::only).sum();
    }
  }

  private final List<ToLongFunction<Shape>> byDate;
  private final List<ToLongFunction<Shape>> byWeekday;
  private final boolean either;

  Days(String dates, String weekdays) {
    byDate = CronField.items(dates).stream().map(Days::date).toList();
    byWeekday = CronField.items(weekdays).stream().map(Days::weekday).toList();
    either = !CronField.starred(dates) && !CronField.starred(weekdays);
  }

  /** A bit for each day that matches. */
  long in(Shape month) {
    long dates = union(byDate, month);
    long weekdays = union(byWeekday, month);
    return either ? dates | weekdays : dates & weekdays;
  }

  private static long union(List<ToLongFunction<Shape>> items, Shape month) {
    return items.stream().mapToLong(item -> item.applyAsLong(month)).reduce(0, (a, b) -> a | b);
  }

  private static ToLongFunction<Shape> date(String item) {
    Matcher fromEnd = FROM_END.matcher(item);
    if (fromEnd.matches()) {
      int back =
          fromEnd.group(1) == null
              ? 0
              : CronField.DAY.number(item, fromEnd.group(1), "the days before the last", 0, 30);
      return fromEnd.group(2) == null
          ? month -> month.only(month.length() - back)
          : month -> month.nearestWorkday(month.length() - back);
    }
    Matcher nearest = NEAREST.matcher(item);
    if (nearest.matches()) {
      int day = CronField.DAY.value(item, nearest.group(1));
      return month -> month.nearestWorkday(day);
    }
    if (item.equalsIgnoreCase("W")) {
      throw CronField.DAY.refused(item, "W needs a day before it, as in 15W or LW");
    }
    long values = CronField.DAY.item(item);
    return month -> values & ((2L << month.length()) - 1);
  }

  private static ToLongFunction<Shape> weekday(String item) {
    if (item.equalsIgnoreCase("L")) {
      throw CronField.WEEKDAY.refused(item, "L needs a day before it, as in FRIL");
    }
    Matcher nth = NTH.matcher(item);
    if (!nth.matches()) {
      long values = CronField.WEEKDAY.item(item);
      return month -> month.where(day -> (values >> month.weekday(day) & 1) != 0);
    }
    int weekday = CronField.WEEKDAY.value(item, nth.group(1)) % 7;
    if (nth.group(2) == null) {
      return month -> month.where(day -> month.weekday(day) == weekday && day + 7 > month.length());
    }
    int week = CronField.WEEKDAY.number(item, nth.group(2), "the number after #", 1, 5);
    return month -> month.where(day -> month.weekday(day) == weekday && (day + 6) / 7 == week);
  }
}
