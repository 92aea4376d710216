package dev.scheduler.core.model.record;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;

/** Times as people write them, and as replies show them. */
public final class Times {
  /** The last millisecond of the year 9999, in UTC. */
  public static final long MAX_MS = 253_402_300_799_999L;

  private static final int DAY_MS = 86_400_000;
  private static final String NOT_A_TIME = "is not an RFC 3339 time";
  private static final String NO_OFFSET = "has no offset from UTC";
  private static final String TOO_LATE = "is past the year 9999";
  private static final DateTimeFormatter ANY_YEAR =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private Times() {}

  /**
   * Reads an RFC 3339 time, or one of its common variants, as milliseconds since 1970; an earlier
   * time is negative. A finer fraction rounds up, so that no task runs early. The offset alone
   * fixes the instant, whatever zone follows in brackets.
   *
   * @throws IllegalArgumentException naming the cause
   */
  public static long parseMs(String text) {
    TextScanner in = new TextScanner(text.strip());
    long localMs = epochDay(in, text) * DAY_MS;
    if (in.atEnd()) {
      throw refused(text, "has no time of day and no offset");
    }
    require(in.skip("Tt "), text);
    localMs += minuteOfDay(in, text) * 60_000L;
    String fraction = "";
    if (in.skip(":")) {
      // 60 is a leap second, which the epoch's clock counts as the second after it.
      localMs += part(in, text, "second", 60) * 1_000L;
      if (in.skip(".,")) {
        fraction = in.digits();
        require(!fraction.isEmpty(), text);
      }
    }
    long epochMs = localMs + wholeMs(fraction) - offsetMinutes(in, text) * 60_000L;
    in.skipSpaces();
    require(in.atEnd() || (in.skip("[") && in.rest().endsWith("]")), text);
    if (epochMs > MAX_MS) {
      throw refused(text, TOO_LATE);
    }
    // The greatest time of Python and .NET lies inside the last millisecond.
    return Math.min(MAX_MS, finerThanMs(fraction) ? epochMs + 1 : epochMs);
  }

  /** The time in UTC with milliseconds, such as {@code 2030-01-15T08:00:00.000Z}. */
  public static String format(long epochMs) {
    if (epochMs < 0 || epochMs > MAX_MS) {
      return ANY_YEAR.format(Instant.ofEpochMilli(epochMs));
    }
    // The digits are written by hand for speed, because every task that is handed out needs two
    // formatted times.
    LocalDate date = LocalDate.ofEpochDay(epochMs / DAY_MS);
    int ms = (int) (epochMs % DAY_MS);
    char[] out = "0000-00-00T00:00:00.000Z".toCharArray();
    put(out, 3, date.getYear());
    put(out, 6, date.getMonthValue());
    put(out, 9, date.getDayOfMonth());
    put(out, 12, ms / 3_600_000);
    put(out, 15, ms / 60_000 % 60);
    put(out, 18, ms / 1_000 % 60);
    put(out, 22, ms % 1_000);
    return new String(out);
  }

  private static void put(char[] out, int last, int number) {
    for (int at = last, rest = number; rest > 0; at--, rest /= 10) {
      out[at] = (char) ('0' + rest % 10);
    }
  }

  private static long epochDay(TextScanner in, String text) {
    in.skip("+");
    String year = in.digits();
    require(!year.isEmpty(), text);
    if (!in.skip("-")) {
      boolean number = in.atEnd() || (in.skip(".") && !in.digits().isEmpty() && in.atEnd());
      throw refused(text, number ? "is a bare number, whose unit is unclear" : NOT_A_TIME);
    }
    if (year.length() > 4) {
      throw refused(text, TOO_LATE);
    }
    int month = in.number(2);
    int day = in.skip("-") ? in.number(2) : -1;
    require(year.length() == 4 && month >= 0 && day >= 0, text);
    try {
      return LocalDate.of(Integer.parseInt(year), month, day).toEpochDay();
    } catch (DateTimeException e) {
      throw refused(text, "names a day that does not exist");
    }
  }

  private static int minuteOfDay(TextScanner in, String text) {
    int hour = part(in, text, "hour", 23);
    require(in.skip(":"), text);
    return hour * 60 + part(in, text, "minute", 59);
  }

  private static int offsetMinutes(TextScanner in, String text) {
    in.skipSpaces();
    if (in.skip("Zz")) {
      return 0;
    }
    boolean utc = in.skipWord("UTC") || in.skipWord("GMT");
    boolean west = in.skip("-\u2212");
    if (!west && !in.skip("+")) {
      if (utc) {
        return 0;
      }
      throw refused(text, NO_OFFSET);
    }
    int minutes = part(in, text, "offset", 23) * 60;
    if (in.skip(":") || in.atDigit()) {
      minutes += part(in, text, "offset", 59);
    }
    return west ? -minutes : minutes;
  }

  private static int part(TextScanner in, String text, String name, int max) {
    int value = in.number(2);
    if (value < 0 || value > max) {
      throw refused(text, "has an invalid " + name);
    }
    return value;
  }

  private static int wholeMs(String fraction) {
    int ms = 0;
    for (int i = 0; i < 3; i++) {
      ms = ms * 10 + (i < fraction.length() ? fraction.charAt(i) - '0' : 0);
    }
    return ms;
  }

  private static boolean finerThanMs(String fraction) {
    for (int i = 3; i < fraction.length(); i++) {
      if (fraction.charAt(i) != '0') {
        return true;
      }
    }
    return false;
  }

  private static void require(boolean wellFormed, String text) {
    if (!wellFormed) {
      throw refused(text, NOT_A_TIME);
    }
  }

  private static IllegalArgumentException refused(String text, String cause) {
    return new IllegalArgumentException(
        Names.quote(text)
            + " "
            + cause
            + "; write a time like 2030-01-15T08:00:00Z or 2030-01-15T09:00:00+01:00");
  }
}
