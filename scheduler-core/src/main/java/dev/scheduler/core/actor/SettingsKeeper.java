package dev.scheduler.core.actor;

import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.pool.PoolTables;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.StoredSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A pool's settings. The registry decides them, and the pool keeps a copy in the database, so that
 * it can start while the registry is moving. It runs on the pool's thread.
 */
final class SettingsKeeper {
  private final String pool;
  private final Environment environment;
  private final PoolTables tables;
  private final Supplier<CompletableFuture<Boolean>> fence;
  private final Executor inbox;
  private final Runnable changed;
  private final List<Waiter> waiters = new ArrayList<>();
  private StoredSettings wanted = StoredSettings.NONE;
  private StoredSettings stored = StoredSettings.NONE;
  private List<Edit> values = PoolSettings.DEFAULTS;
  private PoolSettings current = PoolSettings.DEFAULT;
  private boolean loaded;
  private boolean busy;

  private record Waiter(long version, Runnable then, CompletableFuture<?> reply) {}

  SettingsKeeper(
      PoolTables tables,
      Environment environment,
      Supplier<CompletableFuture<Boolean>> fence,
      Executor inbox,
      Runnable changed) {
    this.pool = tables.pool();
    this.environment = environment;
    this.tables = tables;
    this.fence = fence;
    this.inbox = inbox;
    this.changed = changed;
  }

  boolean loaded() {
    return loaded;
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
   * Answers whom it can, and makes the next call to the store if one is needed and none is in
   * flight.
   */
  void proceed() {
    Predicate<Waiter> served = waiter -> loaded && waiter.version() <= stored.version();
    waiters.stream().filter(served).forEach(waiter -> waiter.then().run());
    waiters.removeIf(served);
    if (!busy && (!loaded || wanted.version() > stored.version())) {
      busy = true;
      Futures.listen(
          loaded ? save(wanted) : tables.load(),
          settings -> inbox.execute(() -> adopt(settings)),
          cause ->
              inbox.execute(
                  () -> {
                    busy = false;
                    environment.meters().settingsFailed(pool, cause);
                  }));
    }
  }

  /** Fenced, since a successor that has loaded its copy already would miss the change. */
  private CompletableFuture<StoredSettings> save(StoredSettings next) {
    return tables
        .save(next)
        .thenCompose(saved -> fence.get())
        .thenApply(
            stillHome -> {
              if (!stillHome) {
                throw new UnavailableException("its home did not confirm");
              }
              return next;
            });
  }

  private void adopt(StoredSettings settings) {
    busy = false;
    loaded = true;
    stored = settings;
    values = environment.pools().values(pool, settings);
    current = PoolSettings.of(values);
    changed.run();
    proceed();
  }
}
