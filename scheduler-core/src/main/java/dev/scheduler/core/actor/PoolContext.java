package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolTables;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What the parts of one pool's actor, and its Slaves, have in common.
 *
 * @param epoch that of the partition with which the pool lives
 * @param partitions how many it talks to. When they grow, its home gets a new epoch, which ends it.
 * @param inbox runs work on the pool's thread, later, unless the pool has restarted by then
 */
record PoolContext(
    String name,
    long epoch,
    int partitions,
    ActorRef<PoolActor.Command> actor,
    Executor inbox,
    Environment environment,
    Directory directory) {
  PoolTables tables() {
    return new PoolTables(environment.store(), name);
  }

  long nowMs() {
    return environment.clock().millis();
  }

  void toPartition(int partition, PoolRequest.Body request) {
    directory.toPartition(partition, new PoolRequest(name, epoch, request));
  }

  /** Whether the pool still lives here, by a read begun after this call (rule 17). */
  CompletableFuture<Boolean> stillHome() {
    return directory.stillHome(name, epoch);
  }

  /** Fails unless the write has landed before any successor of this pool began to read. */
  CompletableFuture<Void> fenced(CompletableFuture<Void> write) {
    return write
        .thenCompose(written -> stillHome())
        .thenAccept(
            stillHome -> {
              if (!stillHome) {
                throw new UnavailableException("its home did not confirm");
              }
            });
  }
}
