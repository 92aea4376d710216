package dev.scheduler.client;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a run of failed calls when it starts, once a minute, and when it ends. */
final class Outage {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);
  private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String activity;
  private boolean failing;
  private long loggedNanos;

  Outage(String activity) {
    this.activity = activity;
  }

  synchronized void failed(@Nullable String cause) {
    long now = System.nanoTime();
    if (!failing || now - loggedNanos > REMINDER_NANOS) {
      log.warn("{} failed, and will be tried again: {}", activity, cause);
      failing = true;
      loggedNanos = now;
    }
  }

  synchronized void ended() {
    if (failing) {
      log.info("{} works again", activity);
      failing = false;
    }
  }
}
