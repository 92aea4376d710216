package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Need;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gets, cancels and retries one task. */
record TaskRoutes(Directory directory, Clock clock) {
  private static final List<String> PARAMETERS = TaskQuery.PARAMETERS;
  private static final Duration CATCH_UP = Duration.ofSeconds(5);
  private static final Duration ASK_AGAIN = Duration.ofMillis(250);

  List<Route> routes() {
    return List.of(
        new Route(
            Need.READ, "GET", "/v1/tasks/{id}", PARAMETERS, exchange -> act(exchange, Action.READ)),
        new Route(
            Need.WRITE,
            "DELETE",
            "/v1/tasks/{id}",
            PARAMETERS,
            exchange -> act(exchange, Action.CANCEL)),
        new Route(
            Need.WRITE,
            "POST",
            "/v1/tasks/{id}/retry",
            PARAMETERS,
            exchange -> act(exchange, Action.RETRY)));
  }

  /** How far each partition must read for a call to see all that was acknowledged before it. */
  static CompletableFuture<Map<Integer, TopicPosition>> caughtUp(
      Directory directory, Exchange exchange) {
    if (exchange.flag("stale")) {
      return completedFuture(Map.of());
    }
    return ends(directory, CATCH_UP.dividedBy(ASK_AGAIN) - 1)
        .orTimeout(CATCH_UP.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(
            error -> {
              String cause =
                  Futures.cause(error) instanceof UnavailableException known
                      ? known.getMessage()
                      : "Kafka is away, or intake is behind";
              throw new Problem(
                  503,
                  "the service cannot catch up with its topic: %s; try again, or use ?stale=true to go by what is stored"
                      .formatted(cause));
            });
  }

  /** Asks again after a refusal, since a partition that is new or is being taken over runs soon. */
  private static CompletableFuture<Map<Integer, TopicPosition>> ends(
      Directory directory, long triesLeft) {
    return directory
        .catchUp()
        .ends()
        .exceptionallyCompose(
            error ->
                triesLeft > 1 && Futures.cause(error) instanceof UnavailableException
                    ? Futures.done()
                        .thenComposeAsync(
                            later -> ends(directory, triesLeft - 1),
                            delayedExecutor(ASK_AGAIN.toMillis(), TimeUnit.MILLISECONDS))
                    : failedFuture(error));
  }

  private CompletableFuture<Reply> act(Exchange exchange, Action action) {
    TaskQuery query = TaskQuery.of(exchange);
    Caller caller = exchange.caller();
    return caughtUp(directory, exchange)
        .thenCompose(
            ends ->
                action == Action.RETRY && !caller.hasAllPools()
                    ? retryInOwnPool(query, caller, ends)
                    : query.act(directory, action, ends))
        .thenApply(
            answer ->
                answer instanceof Answer.Found found
                    ? found(found, action, caller)
                    : query.refusal(answer));
  }

  private CompletableFuture<Answer> retryInOwnPool(
      TaskQuery query, Caller caller, Map<Integer, TopicPosition> ends) {
    return query
        .act(directory, Action.READ, ends)
        .thenCompose(
            answer -> {
              if (!(answer instanceof Answer.Found found)) {
                return completedFuture(answer);
              }
              if (found.task().spec().known()) {
                caller.requirePool(found.task().spec().pool());
              }
              return query.act(directory, Action.RETRY, ends);
            });
  }

  private Reply found(Answer.Found found, Action action, Caller caller) {
    Task task = found.task();
    long nowMs = clock.millis();
    if (!found.applied() && !(action == Action.CANCEL && task.state() == State.CANCELLED)) {
      String state = Status.of(task, nowMs).label();
      String why =
          task.spec().known()
              ? "it is " + state
              : "there is no record of it to run; publish it with op replace";
      return Reply.problem(
          409,
          "task %s cannot be %s: %s"
              .formatted(
                  Names.quote(task.key().id()),
                  action == Action.CANCEL ? "cancelled" : "retried",
                  why),
          Map.of("state", state));
    }
    int partition = Routing.home(task.key().routingKey(), directory.count());
    return Reply.json(
        action == Action.CANCEL && task.open() ? 202 : 200,
        TaskJson.Whole.of(task, partition, nowMs, caller));
  }
}
