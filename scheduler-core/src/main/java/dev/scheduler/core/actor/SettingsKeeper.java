package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.store.Futures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads a pool's settings, and stores changes one at a time. It runs on the pool's thread. */
final class SettingsKeeper {
  private final String pool;
  private final Environment environment;
  private final Supplier<CompletableFuture<Boolean>> fence;
  private final Executor inbox;
  private final Supplier<PoolView> view;
  private final Runnable changed;
  private final Deque<PoolActor.Patch> patches = new ArrayDeque<>();
  private @Nullable PoolSettings settings;
  private boolean busy;

  SettingsKeeper(
      String pool,
      Environment environment,
      Supplier<CompletableFuture<Boolean>> fence,
      Executor inbox,
      Supplier<PoolView> view,
      Runnable changed) {
    this.pool = pool;
    this.environment = environment;
    this.fence = fence;
    this.inbox = inbox;
    this.view = view;
    this.changed = changed;
  }

  boolean loaded() {
    return settings != null;
  }

  PoolSettings current() {
    return requireNonNullElse(settings, PoolSettings.DEFAULT);
  }

  void patch(PoolActor.Patch patch) {
    patches.add(patch);
    proceed();
  }

  /** Makes the next call to the store, if one is needed and none is in flight. */
  void proceed() {
    while (!busy && (settings == null || !patches.isEmpty())) {
      if (settings == null) {
        await(PoolSettings.load(environment.store(), pool), new CompletableFuture<>());
        return;
      }
      PoolActor.Patch patch = patches.remove();
      if (patch.patch().equals(PoolSettings.Patch.NOTHING)) {
        patch.replyTo().complete(view.get());
      } else {
        await(save(settings.with(patch.patch(), environment.clock().millis())), patch.replyTo());
      }
    }
  }

  /**
   * Fenced before, or it could undo a successor's change, and after, or a successor could miss it.
   */
  private CompletableFuture<PoolSettings> save(PoolSettings next) {
    return fenced()
        .thenCompose(before -> next.save(environment.store(), pool))
        .thenCompose(saved -> fenced())
        .thenApply(after -> next);
  }

  private CompletableFuture<Void> fenced() {
    return fence
        .get()
        .thenAccept(
            stillHome -> {
              if (!stillHome) {
                throw new UnavailableException("its home did not confirm");
              }
            });
  }

  private void await(CompletableFuture<PoolSettings> call, CompletableFuture<PoolView> replyTo) {
    busy = true;
    Futures.listen(
        call,
        stored ->
            inbox.execute(
                () -> {
                  busy = false;
                  settings = stored;
                  changed.run();
                  replyTo.complete(view.get());
                  proceed();
                }),
        cause ->
            inbox.execute(
                () -> {
                  busy = false;
                  environment.meters().settingsFailed(pool, cause);
                  UnavailableException refusal =
                      new UnavailableException(
                          "the settings of pool " + pool + " could not be read or stored");
                  replyTo.completeExceptionally(refusal);
                  patches.forEach(patch -> patch.replyTo().completeExceptionally(refusal));
                  patches.clear();
                }));
  }
}
