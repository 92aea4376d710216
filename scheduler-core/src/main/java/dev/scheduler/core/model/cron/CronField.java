package dev.scheduler.core.model.cron;

import dev.scheduler.core.model.record.Names;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** One field of a cron expression. A set of its values is a long with a bit for each. */
enum CronField {
  SECOND("second", 0, 59, ""),
  MINUTE("minute", 0, 59, ""),
  HOUR("hour", 0, 23, ""),
  DAY("day of month", 1, 31, ""),
  MONTH(
      "month",
      1,
      12,
      "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"),
  /** Both 0 and 7 are read as Sunday, and give bit 0. */
  WEEKDAY("day of week", 0, 7, "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY");

  private static final int SHORTEST_NAME = 3;
  private static final Pattern ITEM = Pattern.compile("(?:[*?]|(\\w+)(?:-(\\w+))?)(?:/(\\w+))?");

  private final String label;
  private final int least;
  private final int most;
  private final String names;

  CronField(String label, int least, int most, String names) {
    this.label = label;
    this.least = least;
    this.most = most;
    this.names = names;
  }

  static boolean starred(String field) {
    return field.startsWith("*") || field.startsWith("?");
  }

  static List<String> items(String field) {
    return List.of(field.split(",", -1));
  }

  /** The values of a list. */
  long values(String field) {
    return items(field).stream().mapToLong(this::item).reduce(0, (a, b) -> a | b);
  }

  /** The values of a star, a value or a range, with or without a step. */
  long item(String item) {
    Matcher parts = ITEM.matcher(item);
    if (!parts.matches()) {
      throw refused(
          item,
          item.isEmpty()
              ? "a comma needs a value on each side"
              : "it is not *, a value, a range like 1-5 or a step like */2");
    }
    int cycle = this == WEEKDAY ? 7 : most - least + 1;
    int step = parts.group(3) == null ? 1 : number(item, parts.group(3), "the step", 1, cycle);
    int from = parts.group(1) == null ? least : value(item, parts.group(1));
    boolean single = parts.group(1) != null && parts.group(3) == null;
    int to = parts.group(2) != null ? value(item, parts.group(2)) : single ? from : most;
    long values = 0;
    for (int at = from; at <= (to < from ? to + cycle : to); at += step) {
      values |= 1L << (least + (at - least) % cycle);
    }
    return values;
  }

  /** A number, or at least three letters of a name. */
  int value(String item, String text) {
    if (names.isEmpty() || Character.isDigit(text.charAt(0))) {
      return number(item, text, "a value", least, most);
    }
    List<String> known = List.of(names.split(" "));
    String given = text.toUpperCase(Locale.ROOT);
    return least
        + IntStream.range(0, known.size())
            .filter(index -> given.length() >= SHORTEST_NAME && known.get(index).startsWith(given))
            .findFirst()
            .orElseThrow(
                () ->
                    refused(
                        item,
                        "a value must be from %d to %d, or a name like %s"
                            .formatted(least, most, known.get(1).substring(0, SHORTEST_NAME))));
  }

  int number(String item, String text, String what, int from, int to) {
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < from || Integer.parseInt(text) > to) {
      throw refused(item, "%s must be from %d to %d".formatted(what, from, to));
    }
    return Integer.parseInt(text);
  }

  IllegalArgumentException refused(String item, String cause) {
    return new IllegalArgumentException(
        "in the " + label + " field, " + Names.quote(item) + " is wrong: " + cause);
  }
}
