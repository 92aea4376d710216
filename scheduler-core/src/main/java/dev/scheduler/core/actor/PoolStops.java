package dev.scheduler.core.actor;

import dev.scheduler.core.settings.Stops;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.wire.Question;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a pool's rules in step with the paused tenants and the holds. It runs on the pool's thread.
 */
final class PoolStops {
  private final PoolContext context;
  private final NotesKeeper notes;
  private final Runnable changed;
  private Stops current = Stops.NONE;
  private long reviewAtMs;

  PoolStops(PoolContext context, NotesKeeper notes, Runnable changed) {
    this.context = context;
    this.notes = notes;
    this.changed = changed;
  }

  Stops current() {
    return current;
  }

  /** Answers once the hold is in force and stored. */
  void hold(Question.Hold hold, CompletableFuture<Boolean> reply) {
    if (!notes.hold(
        Stops.key(hold.section().label(), hold.name()), context.nowMs() + hold.forMs())) {
      context
          .environment()
          .meters()
          .timeline()
          .add("hold-refused", "pool " + context.name(), "it has 10,000 holds already");
    }
    reviewAtMs = 0;
    review();
    notes.whenStored(reply);
  }

  /** Takes on what has changed, and returns how long until a hold ends. */
  long review() {
    TenantRules tenants = context.directory().tenants().rules();
    long nowMs = context.nowMs();
    if (nowMs >= reviewAtMs || tenants.version() != current.tenants().version()) {
      Stops next = new Stops(tenants, notes.holds());
      boolean same =
          next.holds().equals(current.holds()) && tenants.stopsTheSameAs(current.tenants());
      current = next;
      reviewAtMs =
          !notes.loaded()
              ? 0
              : next.holds().values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
      if (!same) {
        changed.run();
      }
    }
    return reviewAtMs == 0 ? Long.MAX_VALUE : reviewAtMs - nowMs;
  }
}
