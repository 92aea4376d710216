package dev.scheduler.core.settings;

import org.jspecify.annotations.Nullable;

/** What one tenant or one type is due and may have. */
public record Quota(int weight, int reserved, int maxRunning, @Nullable Rate rate, boolean paused) {
  public static final Quota NONE = new Quota(1, 0, Integer.MAX_VALUE, null, false);

  /** Whether it matters how many of its tasks run. */
  public boolean capped() {
    return maxRunning < Integer.MAX_VALUE;
  }

  Quota with(Field field, String value) {
    return new Quota(
        field == Field.WEIGHT ? Integer.parseInt(value) : weight,
        field == Field.RESERVED ? Integer.parseInt(value) : reserved,
        field == Field.MAX_RUNNING ? Integer.parseInt(value) : maxRunning,
        field == Field.RATE ? Rate.parse(value) : rate,
        field == Field.PAUSED ? Boolean.parseBoolean(value) : paused);
  }
}
