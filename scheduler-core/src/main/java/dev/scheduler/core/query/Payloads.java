package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.WorkerSession;
import dev.scheduler.core.port.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;

/**
 * Brings the payloads that a pool never saw from their partitions to the instance that has the
 * poll.
 */
public final class Payloads {
  private Payloads() {}

  /**
   * Makes a pool's answer whole. A task that its partition does not give is left out, as if the
   * reply had been lost. The worker's next poll does not list it, so the pool gets it and hands it
   * out again.
   *
   * @param limit makes a call fail after so many milliseconds
   */
  public static CompletableFuture<Poll.Work> collect(
      Partitions partitions, Poll.Work work, ObjLongConsumer<CompletableFuture<?>> limit) {
    Map<Integer, List<Token>> byHome = new TreeMap<>();
    for (Assignment task : work.tasks()) {
      if (task.withheldBytes() > 0) {
        byHome
            .computeIfAbsent(partitions.homeOf(task.token().key()), any -> new ArrayList<>())
            .add(task.token());
      }
    }
    if (byHome.isEmpty()) {
      return completedFuture(work);
    }
    return Futures.each(
            byHome.entrySet(),
            home -> {
              CompletableFuture<List<Assignment>> answer =
                  partitions.call(home.getKey(), null, new Call.Collect(home.getValue()));
              // The other tasks of the reply wait, and the worker cannot poll meanwhile.
              limit.accept(answer, Math.min(WorkerSession.TRANSFER_WITHIN_MS, work.leaseMs() / 4));
              return answer.exceptionally(away -> List.of());
            })
        .thenApply(
            answers -> {
              Map<Token, Assignment> whole = new HashMap<>();
              answers.forEach(some -> some.forEach(task -> whole.put(task.token(), task)));
              List<Assignment> tasks =
                  work.tasks().stream()
                      .map(task -> task.withheldBytes() > 0 ? whole.get(task.token()) : task)
                      .filter(Objects::nonNull)
                      .toList();
              return new Poll.Work(
                  tasks, work.cancel(), work.retire(), work.leaseMs(), work.elastic());
            });
  }
}
