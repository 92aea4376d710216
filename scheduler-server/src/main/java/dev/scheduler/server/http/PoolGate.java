package dev.scheduler.server.http;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Question;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Keeps calls from bringing pools to exist without end. Each has an actor and metrics for as long
 * as its instance runs. Records from Kafka do not pass here, since none that is valid may be
 * refused.
 */
final class PoolGate {
  private static final long REGISTRY_WAIT_MS = 1_000;

  private final Directory directory;
  private final int most;
  private final Set<String> known = ConcurrentHashMap.newKeySet();

  PoolGate(Directory directory, PoolSetup setup) {
    this.directory = directory;
    most = setup.mostPools();
    known.add("default");
    known.addAll(setup.defaults().keySet());
  }

  /** Fails with a {@link Problem} if some of them are new and there is no room for them. */
  CompletableFuture<Void> admit(Set<String> pools) {
    if (known.containsAll(pools) || reserve(pools)) {
      return Futures.done();
    }
    // Only at the limit is it worth asking which pools were named elsewhere.
    return directory
        .ask(new Question.Pools())
        .orTimeout(REGISTRY_WAIT_MS, TimeUnit.MILLISECONDS)
        .thenAccept(
            existing -> {
              known.addAll(existing);
              if (!known.containsAll(pools)) {
                throw new Problem(
                    429,
                    "no new pool can be named, since that would pass max-pools (%d); use one that GET /v1/pools lists"
                        .formatted(most));
              }
            });
  }

  private synchronized boolean reserve(Set<String> pools) {
    if (known.size() + pools.stream().filter(pool -> !known.contains(pool)).count() > most) {
      return false;
    }
    known.addAll(pools);
    return true;
  }
}
