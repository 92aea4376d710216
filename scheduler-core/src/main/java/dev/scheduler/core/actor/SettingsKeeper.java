package dev.scheduler.core.actor;

import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.StoredSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A pool's settings. The registry decides them, and the pool keeps a copy in the database, so that
 * it can start while the registry is moving. It runs on the pool's thread.
 */
final class SettingsKeeper {
  private final PoolContext pool;
  private final Runnable changed;
  private final List<Waiter> waiters = new ArrayList<>();
  private StoredSettings wanted = StoredSettings.NONE;
  private StoredSettings stored = StoredSettings.NONE;
  private List<Edit> values = PoolSettings.DEFAULTS;
  private PoolSettings current = PoolSettings.DEFAULT;
  private boolean loaded;
  private boolean busy;

  private record Waiter(long version, Runnable then, CompletableFuture<?> reply) {}

  SettingsKeeper(PoolContext pool, Runnable changed) {
    this.pool = pool;
    this.changed = changed;
  }

  boolean loaded() {
    return loaded;
  }

  /** Whether the newest settings that it knows of are stored, and nobody waits for others. */
  boolean settled() {
    return loaded && wanted.version() <= stored.version() && waiters.isEmpty();
  }

  PoolSettings current() {
    return current;
  }

  StoredSettings stored() {
    return stored;
  }

  List<Edit> values() {
    return values;
  }

  /** Takes these settings on if they are newer. */
  void offer(StoredSettings settings) {
    wanted = settings.version() > wanted.version() ? settings : wanted;
    proceed();
  }

  /** Answers once these settings or later ones are in force. */
  <R> void after(StoredSettings settings, CompletableFuture<R> reply, Supplier<R> answer) {
    waiters.removeIf(waiter -> waiter.reply().isDone());
    waiters.add(new Waiter(settings.version(), () -> reply.complete(answer.get()), reply));
    offer(settings);
  }

  /**
   * Answers the callers whose settings are stored. Then loads or saves the settings, if that is
   * needed and no call to the store is in flight.
   */
  void proceed() {
    Predicate<Waiter> served = waiter -> loaded && waiter.version() <= stored.version();
    waiters.stream().filter(served).forEach(waiter -> waiter.then().run());
    waiters.removeIf(served);
    if (!busy && (!loaded || wanted.version() > stored.version())) {
      busy = true;
      Futures.listen(
          loaded ? save(wanted) : pool.tables().load(),
          settings -> pool.inbox().execute(() -> adopt(settings)),
          cause ->
              pool.inbox()
                  .execute(
                      () -> {
                        busy = false;
                        pool.environment().meters().settingsFailed(pool.name(), cause);
                      }));
    }
  }

  /** The write is fenced, since a successor that has loaded its copy would miss the change. */
  private CompletableFuture<StoredSettings> save(StoredSettings next) {
    return pool.fenced(pool.tables().save(next)).thenApply(saved -> next);
  }

  private void adopt(StoredSettings settings) {
    busy = false;
    loaded = true;
    stored = settings;
    values = pool.environment().pools().values(pool.name(), settings);
    current = PoolSettings.of(values);
    changed.run();
    proceed();
  }
}
