package dev.scheduler.server.http;

import dev.scheduler.core.actor.metrics.Timeline;
import dev.scheduler.core.diagnosis.tables.EventTable;
import dev.scheduler.core.port.store.Store;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Puts what callers do into the timeline. It is stored at once, since one caller can do much in a
 * moment.
 */
record Deeds(Timeline timeline, Store store, Clock clock) {
  /**
   * Ends well in any case. If the entry cannot be stored now, it is stored with the instance's next
   * ones.
   */
  CompletableFuture<Void> note(Exchange exchange, String kind, String subject, String detail) {
    return new EventTable(store)
        .put(
            timeline.addAndGet(kind, subject, "by " + exchange.who() + ": " + detail),
            clock.millis())
        .orTimeout(1, TimeUnit.SECONDS)
        .exceptionally(error -> null);
  }
}
