package dev.scheduler.core.model.record;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** Durations as people write them, and as replies show them. */
public final class Durations {
  private static final long SECOND_MS = 1_000;
  private static final long MINUTE_MS = 60 * SECOND_MS;
  private static final long HOUR_MS = 60 * MINUTE_MS;
  private static final long DAY_MS = 24 * HOUR_MS;

  /** Ten thousand years: far from where adding it to a time would overflow. */
  public static final long MAX_MS = 3_652_425 * DAY_MS;

  /** Bounds the arithmetic, whose cost grows with the square of the digits. */
  private static final int MAX_CHARACTERS = 100;

  private static final String NOT_A_DURATION = "is not a duration";

  private Durations() {}

  /**
   * Reads a duration such as {@code 1h30m}, {@code 1.5 hours} or {@code PT90M}. A day is 24 hours,
   * and a fraction of a millisecond rounds up.
   *
   * @return milliseconds, from 0 to {@link #MAX_MS}
   * @throws IllegalArgumentException naming the cause
   */
  public static long parseMs(String text) {
    if (text.length() > MAX_CHARACTERS) {
      throw refused(text, "is too long to be a duration");
    }
    TextScanner in = new TextScanner(text.strip());
    in.skip("+");
    BigDecimal ms = in.skip("Pp") ? iso(in, text) : plain(in, text);
    if (ms.compareTo(BigDecimal.valueOf(MAX_MS)) > 0) {
      throw refused(text, "is too long, at over 10,000 years");
    }
    return ms.setScale(0, RoundingMode.CEILING).longValueExact();
  }

  /** The duration as in {@code 1h30m}. A negative one, as clock skew gives, has a minus sign. */
  public static String format(long ms) {
    if (ms == 0) {
      return "0s";
    }
    StringBuilder out = new StringBuilder(ms < 0 ? "-" : "");
    append(out, ms / DAY_MS, "d");
    append(out, ms / HOUR_MS % 24, "h");
    append(out, ms / MINUTE_MS % 60, "m");
    append(out, ms / SECOND_MS % 60, "s");
    append(out, ms % SECOND_MS, "ms");
    return out.toString();
  }

  private static void append(StringBuilder out, long amount, String unit) {
    if (amount != 0) {
      out.append(Math.abs(amount)).append(unit);
    }
  }

  private static BigDecimal plain(TextScanner in, String text) {
    BigDecimal total = BigDecimal.ZERO;
    do {
      BigDecimal amount = amount(in, text, ".");
      in.skipSpaces();
      String unit = in.letters();
      if (unit.isEmpty()) {
        if (!in.atEnd()) {
          throw refused(text, NOT_A_DURATION);
        }
        if (amount.signum() != 0) {
          throw refused(text, "has a bare number, with no unit");
        }
        return total;
      }
      if (unit.equals("M") && total.signum() == 0 && in.atEnd()) {
        throw refused(text, "could mean minutes or months");
      }
      total = total.add(inMs(amount, unit, text));
      in.skip(",");
      in.skipSpaces();
      in.skipWord("and ");
    } while (!in.atEnd());
    return total;
  }

  /** ISO 8601, after its P. The JDK's parser knows neither weeks nor fractions of an hour. */
  private static BigDecimal iso(TextScanner in, String text) {
    BigDecimal total = BigDecimal.ZERO;
    boolean timePart = false;
    do {
      timePart = timePart || in.skip("Tt");
      BigDecimal amount = amount(in, text, ".,");
      String unit = isoUnit(in, timePart, text);
      total = total.add(inMs(amount, unit, text));
    } while (!in.atEnd());
    return total;
  }

  private static String isoUnit(TextScanner in, boolean timePart, String text) {
    if (in.skip("Mm")) {
      return timePart ? "m" : "months";
    }
    for (char unit : (timePart ? "hs" : "ywd").toCharArray()) {
      String name = String.valueOf(unit);
      if (in.skipWord(name)) {
        return name;
      }
    }
    throw refused(text, NOT_A_DURATION);
  }

  private static BigDecimal amount(TextScanner in, String text, String decimalMarks) {
    if (in.skip("-")) {
      throw refused(text, "is negative");
    }
    String whole = in.digits();
    String fraction = in.skip(decimalMarks) ? in.digits() : "";
    if (whole.isEmpty() && fraction.isEmpty()) {
      throw refused(text, NOT_A_DURATION);
    }
    return new BigDecimal(fraction.isEmpty() ? whole : whole + "." + fraction);
  }

  private static BigDecimal inMs(BigDecimal amount, String unit, String text) {
    return switch (unit.toLowerCase(Locale.ROOT)) {
      case "ns", "nanos", "nanosecond", "nanoseconds" -> amount.movePointLeft(6);
      case "us", "µs", "μs", "micros", "microsecond", "microseconds" -> amount.movePointLeft(3);
      case "ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds" -> amount;
      case "s", "sec", "secs", "second", "seconds" -> times(amount, SECOND_MS);
      case "m", "min", "mins", "minute", "minutes" -> times(amount, MINUTE_MS);
      case "h", "hr", "hrs", "hour", "hours" -> times(amount, HOUR_MS);
      case "d", "day", "days" -> times(amount, DAY_MS);
      case "w", "wk", "wks", "week", "weeks" -> times(amount, 7 * DAY_MS);
      case "mo", "mon", "mons", "month", "months", "y", "yr", "yrs", "year", "years" -> {
        // Some libraries print every part, as in P0Y0M1DT0H0M0S.
        if (amount.signum() != 0) {
          throw refused(text, "counts months or years, which vary in length");
        }
        yield amount;
      }
      default -> throw refused(text, "has the unknown unit " + Names.quote(unit));
    };
  }

  private static BigDecimal times(BigDecimal amount, long unitMs) {
    return amount.multiply(BigDecimal.valueOf(unitMs));
  }

  private static IllegalArgumentException refused(String text, String cause) {
    return new IllegalArgumentException(
        Names.quote(text) + " " + cause + "; write a duration like 250ms, 90s, 1h30m or 7d");
  }
}
