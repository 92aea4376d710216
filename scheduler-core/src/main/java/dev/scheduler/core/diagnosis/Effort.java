package dev.scheduler.core.diagnosis;

/** So many attempts ended, of which so many failed, after so much time in all. */
public record Effort(long count, long failed, long totalMs) {
  public Effort plus(Effort other) {
    return new Effort(count + other.count, failed + other.failed, totalMs + other.totalMs);
  }

  public long meanMs() {
    return totalMs / Math.max(1, count);
  }
}
