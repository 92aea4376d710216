package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.diagnosis.Words;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.CatchUp;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Makes a call see the records that Kafka acknowledged before it, or answers 503 with the cause.
 */
final class CaughtUp {
  private static final long PATIENCE_MS = 5_000;
  private static final long ASK_AGAIN_MS = 250;

  /** A transaction that its producer has just committed looks open for a moment more. */
  private static final long TRANSACTION_WAIT_MS = 500;

  private CaughtUp() {}

  /** How far each partition must read. It is empty if the caller asks for what is stored. */
  static CompletableFuture<Map<Integer, TopicPosition>> ends(
      Directory directory, Exchange exchange) {
    if (exchange.flag("stale")) {
      return completedFuture(Map.of());
    }
    return patiently(directory)
        .exceptionally(
            error -> {
              throw new Problem(
                  503,
                  "the service cannot catch up with its topic: %s; try again, or use ?stale=true to go by what is stored"
                      .formatted(cause(directory, Futures.cause(error))));
            });
  }

  /** How far each partition must read. It fails if that is not known within 5 s. */
  static CompletableFuture<Map<Integer, TopicPosition>> patiently(Directory directory) {
    return ends(directory.catchUp(), PATIENCE_MS / ASK_AGAIN_MS - 1)
        .orTimeout(PATIENCE_MS, TimeUnit.MILLISECONDS);
  }

  /**
   * Makes a call about one task. If that is stored, the call does not wait for the records behind
   * an open transaction. Otherwise it must, since the task may be among them.
   */
  static CompletableFuture<Answer> withTask(
      Directory directory,
      Exchange exchange,
      Function<Map<Integer, TopicPosition>, CompletableFuture<Answer>> call) {
    CompletableFuture<Map<Integer, TopicPosition>> all = ends(directory, exchange);
    CompletableFuture<Map<Integer, TopicPosition>> first = all.copy();
    delayedExecutor(TRANSACTION_WAIT_MS, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(
            () -> {
              if (!first.isDone()) {
                Futures.listen(directory.stableCatchUp().ends(), first::complete, error -> {});
              }
            });
    return first.thenCompose(
        ends -> {
          boolean whole =
              all.isDone() && !all.isCompletedExceptionally() && all.join().equals(ends);
          return call.apply(ends)
              .thenCompose(
                  answer ->
                      whole || !(answer instanceof Answer.Missing)
                          ? completedFuture(answer)
                          : all.thenCompose(call));
        });
  }

  /**
   * Finds the ends, and tries again if a partition is unavailable. A partition that is being taken
   * over, or is new to the topic, is likely to run in a moment.
   */
  private static CompletableFuture<Map<Integer, TopicPosition>> ends(
      CatchUp catchUp, long triesLeft) {
    return catchUp
        .ends()
        .exceptionallyCompose(
            error ->
                triesLeft > 1 && Futures.cause(error) instanceof UnavailableException
                    ? Futures.done()
                        .thenComposeAsync(
                            later -> ends(catchUp, triesLeft - 1),
                            delayedExecutor(ASK_AGAIN_MS, TimeUnit.MILLISECONDS))
                    : failedFuture(error));
  }

  private static String cause(Directory directory, Throwable error) {
    Set<Integer> behind = directory.catchUp().behind();
    if (error instanceof UnavailableException known) {
      return String.valueOf(known.getMessage());
    }
    return behind.isEmpty()
        ? "Kafka is away"
        : "intake is behind, or held up by a producer's open transaction, in %s %s"
            .formatted(behind.size() == 1 ? "partition" : "partitions", Words.ranges(behind));
  }
}
