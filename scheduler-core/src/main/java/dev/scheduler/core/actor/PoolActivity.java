package dev.scheduler.core.actor;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Knows how long a pool has run, and whether it has had tasks or workers lately. */
final class PoolActivity {
  private final long startedAtNanos = System.nanoTime();
  private final Duration idleAfter;
  private long usedAtNanos;
  private boolean used;

  PoolActivity(Duration idleAfter) {
    this.idleAfter = idleAfter;
  }

  boolean ranFor(long ms) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAtNanos) >= ms;
  }

  /** Notes a sign of tasks or workers, and returns whether the pool was unused until now. */
  boolean use() {
    boolean first = !used;
    used = true;
    usedAtNanos = System.nanoTime();
    return first;
  }

  /** Notes that time has passed with no such sign, and returns whether that makes it unused. */
  boolean lapse() {
    boolean lapses = used && System.nanoTime() - usedAtNanos >= idleAfter.toNanos();
    used &= !lapses;
    return lapses;
  }

  /** A pool that was started only to be looked at has been unused from its start. */
  boolean unused() {
    return !used;
  }

  /** An unused pool still runs for a while, so that repeated looks do not each start it anew. */
  boolean idle() {
    return !used && ranFor(idleAfter.toMillis());
  }
}
