package dev.scheduler.server.oncall;

/** The diagnosis's times, which all follow from how long a fault may last before it is named. */
public record Pace(long patienceMs) {
  static final int PATIENCE_STEPS = 5;

  /** How many samples make the stretch that rates and means are taken over. */
  public static final int WINDOW_STEPS = 3 * PATIENCE_STEPS;

  public static final int KEPT_STEPS = 300;

  public long stepMs() {
    return Math.max(1, patienceMs / PATIENCE_STEPS);
  }

  long windowMs() {
    return WINDOW_STEPS * stepMs();
  }
}
