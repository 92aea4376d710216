package dev.scheduler.core.actor;

import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.pool.WorkerNotes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.Stops;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pool's {@link WorkerNotes} and their copy in the database, so that the pool's next owner
 * has them without asking the registry. It runs on the pool's thread.
 */
final class NotesKeeper {
  /** The format version that brought the stored copy (rule 23). */
  private static final int FORMAT = 2;

  private static final int MOST_HOLDS = 10_000;

  private record Waiter(long changes, CompletableFuture<Boolean> reply) {}

  private final PoolContext pool;
  private final Runnable onLoad;
  private final Map<String, String> callers = new HashMap<>();
  private final Map<String, Long> holds = new HashMap<>();
  private final List<Waiter> waiters = new ArrayList<>();

  /**
   * The workers that are to drain, or null until the registry or the stored copy has named them.
   */
  private @Nullable Set<String> draining;

  private boolean loaded;
  private boolean busy;
  private long stamp;
  private long changes;
  private long storedChanges;

  NotesKeeper(PoolContext pool, Runnable onLoad) {
    this.pool = pool;
    this.onLoad = onLoad;
  }

  boolean loaded() {
    return loaded;
  }

  @Nullable String caller(String worker) {
    return callers.get(worker);
  }

  boolean drains(String worker) {
    return draining != null && draining.contains(worker);
  }

  /**
   * Binds a worker's name to an access token's name. The binding is stored at the next tick, so
   * that a fleet that starts together costs few writes.
   */
  void bind(String worker, String caller) {
    changes += caller.equals(callers.put(worker, caller)) ? 0 : 1;
  }

  /** Returns false if there is no room for it. A hold is never shortened. */
  boolean hold(String key, long untilMs) {
    if (!holds.containsKey(key) && holds().size() >= MOST_HOLDS) {
      return false;
    }
    changes += holds.merge(key, untilMs, Math::max) == untilMs ? 1 : 0;
    return true;
  }

  /** When each of the holds that are not over ends. */
  Map<String, Long> holds() {
    long nowMs = pool.nowMs();
    holds.values().removeIf(untilMs -> untilMs <= nowMs);
    return Map.copyOf(holds);
  }

  void drain(Set<String> workers) {
    changes += workers.equals(draining) || (draining == null && workers.isEmpty()) ? 0 : 1;
    draining = new HashSet<>(workers);
  }

  /** The worker has said goodbye, so whoever polls under its name next is not to drain. */
  void left(String worker) {
    changes += draining != null && draining.remove(worker) ? 1 : 0;
  }

  void forget(String worker) {
    left(worker);
    changes += callers.remove(worker) != null ? 1 : 0;
  }

  Set<String> workers() {
    Set<String> all = new HashSet<>(callers.keySet());
    all.addAll(draining == null ? Set.of() : draining);
    return all;
  }

  /** Whether the stored copy has every change that may be written. */
  boolean stored() {
    return loaded && (storedChanges == changes || !writable());
  }

  void whenStored(CompletableFuture<Boolean> reply) {
    waiters.removeIf(waiter -> waiter.reply().isDone());
    waiters.add(new Waiter(changes, reply));
    proceed();
  }

  /**
   * Answers the callers whose changes are stored. Then loads or saves the notes, if that is needed
   * and no call to the store is in flight.
   */
  void proceed() {
    waiters.stream()
        .filter(waiter -> stored() || (loaded && waiter.changes() <= storedChanges))
        .forEach(waiter -> waiter.reply().complete(true));
    waiters.removeIf(waiter -> waiter.reply().isDone());
    if (busy || stored()) {
      return;
    }
    if (loaded) {
      save();
    } else {
      call(pool.tables().loadNotes(this::unreadable), this::adopt);
    }
  }

  private boolean writable() {
    return pool.environment().settings().format().allows(FORMAT);
  }

  /** Workers bind their names again as they poll, and the registry knows who drains (rule 22). */
  private void unreadable(MalformedException cause) {
    pool.environment()
        .meters()
        .timeline()
        .add(
            "damage",
            "pool " + pool.name(),
            "its notes on workers cannot be decoded, and are made anew: " + cause.getMessage());
  }

  private void adopt(WorkerNotes notes) {
    loaded = true;
    // A former owner's late write has a lower epoch, and so undoes nothing.
    stamp = Math.max(notes.stamp(), pool.epoch() << Integer.SIZE);
    callers.putAll(notes.callers());
    // The former owner's clock may have been ahead.
    notes
        .holds()
        .forEach(
            (key, untilMs) ->
                holds.merge(
                    key, Math.min(untilMs, pool.nowMs() + Stops.LONGEST_HOLD_MS), Math::max));
    if (draining == null) {
      draining = new HashSet<>(notes.draining());
    } else if (!draining.equals(notes.draining())) {
      changes++;
    }
    onLoad.run();
  }

  private void save() {
    long upTo = changes;
    WorkerNotes notes =
        new WorkerNotes(
            ++stamp,
            Map.copyOf(callers),
            draining == null ? Set.of() : Set.copyOf(draining),
            holds());
    call(pool.fenced(pool.tables().save(notes)), saved -> storedChanges = upTo);
  }

  /** After a failure, the next tick tries again. */
  private <T> void call(CompletableFuture<T> answer, Consumer<T> then) {
    busy = true;
    Futures.listen(
        answer,
        value ->
            pool.inbox()
                .execute(
                    () -> {
                      busy = false;
                      then.accept(value);
                      if (!waiters.isEmpty()) {
                        proceed();
                      }
                    }),
        cause ->
            pool.inbox()
                .execute(
                    () -> {
                      busy = false;
                      pool.environment().meters().settingsFailed(pool.name(), cause);
                    }));
  }
}
