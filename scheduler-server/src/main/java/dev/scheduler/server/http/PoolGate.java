package dev.scheduler.server.http;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.wire.Question;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Keeps calls from bringing pools to exist without end, since each has an actor and metrics while
 * it is in use. It also refuses a submission that intake would reject for its names.
 */
final class PoolGate {
  private static final long REGISTRY_WAIT_MS = 1_000;

  /** By then the registry knows of a pool that is in use. */
  private static final long KEEP_MS = 60_000;

  private final Directory directory;
  private final int most;
  private final Clock clock;
  private final Map<String, Long> namedAtMs = new ConcurrentHashMap<>();

  PoolGate(Directory directory, PoolSetup setup, Clock clock) {
    this.directory = directory;
    this.clock = clock;
    most = setup.mostPools();
    namedAtMs.put("default", Long.MAX_VALUE);
    setup.defaults().keySet().forEach(pool -> namedAtMs.put(pool, Long.MAX_VALUE));
  }

  /** Fails with a {@link Problem} if some of them are new and there is no room for them. */
  CompletableFuture<Void> admit(Set<String> pools) {
    if (reserve(pools)) {
      return Futures.done();
    }
    // Only at the limit is it worth asking which pools are in use, here or elsewhere.
    return directory
        .ask(new Question.Pools())
        .orTimeout(REGISTRY_WAIT_MS, TimeUnit.MILLISECONDS)
        .thenAccept(
            existing -> {
              long nowMs = clock.millis();
              existing.forEach(pool -> namedAtMs.merge(pool, nowMs, Math::max));
              namedAtMs.values().removeIf(atMs -> atMs < nowMs - KEEP_MS);
              if (!reserve(pools)) {
                throw new Problem(
                    429,
                    "no new pool can be named, since that would pass max-pools (%d); use one that GET /v1/pools lists"
                        .formatted(most));
              }
            });
  }

  /** The same for the queues of a submission, whose tenants and types have limits too. */
  CompletableFuture<Void> admitTasks(Set<QueueKey> queues) {
    return admit(queues.stream().map(QueueKey::pool).collect(Collectors.toSet()))
        .thenRun(
            () -> {
              String refusal = directory.names().refusal(queues, clock.millis());
              if (refusal != null) {
                throw new Problem(429, refusal);
              }
            });
  }

  private boolean reserve(Set<String> pools) {
    if (namedAtMs.keySet().containsAll(pools)) {
      return true;
    }
    synchronized (this) {
      if (namedAtMs.size() + pools.stream().filter(pool -> !namedAtMs.containsKey(pool)).count()
          > most) {
        return false;
      }
      pools.forEach(pool -> namedAtMs.putIfAbsent(pool, clock.millis()));
      return true;
    }
  }
}
