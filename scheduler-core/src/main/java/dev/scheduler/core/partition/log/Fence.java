package dev.scheduler.core.partition.log;

import dev.scheduler.core.port.store.Store;
import java.util.concurrent.CompletableFuture;

/** An owner's epoch, and the check that it still holds (rule 10). */
record Fence(Store store, int partition, long epoch) {
  /** Succeeds only if any later owner will see all that was written before this call. */
  CompletableFuture<Void> check() {
    return store
        .epoch(partition)
        .thenAccept(
            current -> {
              if (current != epoch) {
                throw new FencedException(partition, epoch, current);
              }
            });
  }
}
