package dev.scheduler.core.model.task;

/** A partition's sense of time. It reads no clock: its owner sets it before each input. */
public final class PartitionClock {
  /** Serials follow the clock in microseconds, so a final task's serial also dates it. */
  public static final long SERIALS_PER_MS = 1_000;

  private long nowMs;
  private long steadyMs;
  private long serial;

  public PartitionClock(long nowMs) {
    this.nowMs = nowMs;
  }

  public void set(long wallMs) {
    steadyMs += Math.max(0, wallMs - nowMs);
    nowMs = wallMs;
  }

  /** The wall clock, which may step back. */
  public long nowMs() {
    return nowMs;
  }

  /** Time that only passes, for pauses and intervals. */
  public long steadyMs() {
    return steadyMs;
  }

  /** A number above every earlier one of this partition, whatever the clock does. */
  public long nextSerial() {
    serial = Math.max(serial + 1, nowMs * SERIALS_PER_MS);
    return serial;
  }

  public long lastSerial() {
    return serial;
  }

  /** Carries the serials over from an earlier owner. */
  public void resumeAfter(long lastSerial) {
    serial = Math.max(serial, lastSerial);
  }
}
