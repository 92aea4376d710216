package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Need;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Gets, cancels and retries one task. */
record TaskRoutes(Directory directory, Clock clock) {
  private static final List<String> PARAMETERS = TaskQuery.PARAMETERS;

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

  private CompletableFuture<Reply> act(Exchange exchange, Action action) {
    TaskQuery query = TaskQuery.of(exchange);
    Caller caller = exchange.caller();
    return CaughtUp.withTask(
            directory,
            exchange,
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
