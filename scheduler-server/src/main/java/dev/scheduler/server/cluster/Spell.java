package dev.scheduler.server.cluster;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Times how long something has gone on. */
final class Spell {
  private @Nullable Long sinceNanos;

  void restart() {
    sinceNanos = System.nanoTime();
  }

  boolean within(Duration span) {
    return sinceNanos != null && System.nanoTime() - sinceNanos < span.toNanos();
  }

  /** Whether a condition has held at every call for a whole span. */
  boolean lasted(boolean holds, Duration span) {
    if (!holds) {
      sinceNanos = null;
    } else if (sinceNanos == null) {
      restart();
    }
    return holds && !within(span);
  }
}
