package dev.scheduler.core.settings;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** So many starts in a period. */
public record Rate(double count, long periodMs) {
  private static final Pattern FORM =
      Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d{1,9})?)\\s*(?:/|per\\s)\\s*(\\d?)(.+)");

  /**
   * Reads {@code 100/s}, {@code 600 per minute} or {@code 5/10s}, or throws {@link
   * IllegalArgumentException}.
   */
  static Rate parse(String text) {
    Matcher parts = FORM.matcher(text);
    String refusal =
        "must be above 0 and look like 100/s, 600/m or 5/10s, not " + Names.quote(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(refusal);
    }
    Rate rate;
    try {
      rate =
          new Rate(
              Double.parseDouble(parts.group(1)),
              Durations.parseMs(
                  (parts.group(2).isEmpty() ? "1" : parts.group(2)) + parts.group(3)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(refusal, e);
    }
    if (rate.count == 0 || rate.periodMs == 0) {
      throw new IllegalArgumentException(refusal);
    }
    return rate;
  }

  public double intervalMs() {
    return periodMs / count;
  }

  @Override
  public String toString() {
    return BigDecimal.valueOf(count).stripTrailingZeros().toPlainString()
        + "/"
        + Durations.format(periodMs).replaceFirst("^1(?=[a-z]+$)", "");
  }
}
