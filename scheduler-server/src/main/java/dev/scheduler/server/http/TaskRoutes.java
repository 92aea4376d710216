package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.UnavailableException;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Lookup;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.record.Names;
import dev.scheduler.core.store.Futures;
import dev.scheduler.core.task.State;
import dev.scheduler.core.task.Task;
import dev.scheduler.core.task.TaskKey;
import dev.scheduler.core.topic.Routing;
import dev.scheduler.core.topic.TopicPosition;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gets, cancels and retries one task. */
record TaskRoutes(Directory directory, Clock clock) {
  private static final List<String> PARAMETERS = List.of("tenant", "orderingKey", "stale");
  private static final Duration CATCH_UP = Duration.ofSeconds(5);
  private static final Duration ASK_AGAIN = Duration.ofMillis(250);

  List<Route> routes() {
    return List.of(
        new Route("GET", "/v1/tasks/{id}", PARAMETERS, exchange -> act(exchange, Action.READ)),
        new Route("DELETE", "/v1/tasks/{id}", PARAMETERS, exchange -> act(exchange, Action.CANCEL)),
        new Route(
            "POST", "/v1/tasks/{id}/retry", PARAMETERS, exchange -> act(exchange, Action.RETRY)));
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

  /** A partition that is being taken over, or is new to the topic, is likely to run in a moment. */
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
    String id = Problem.checking("id", () -> Names.checkText("id", exchange.path("id")));
    String given = exchange.query().getOrDefault("tenant", "");
    String tenant =
        given.equals("*")
            ? null
            : given.isEmpty()
                ? "default"
                : Problem.checking("tenant", () -> Names.checkName("tenant", given));
    String orderingKey = exchange.query().get("orderingKey");
    return caughtUp(directory, exchange)
        .thenCompose(ends -> Lookup.act(directory, id, tenant, orderingKey, action, ends))
        .thenApply(
            answer -> {
              if (answer instanceof Answer.Found found) {
                return found(found, action);
              } else if (answer instanceof Answer.Ambiguous ambiguous) {
                return ambiguous(id, ambiguous.candidates());
              }
              return Reply.problem(
                  404,
                  "there is no task "
                      + Names.quote(id)
                      + (tenant == null ? " in any tenant" : " in tenant " + tenant));
            });
  }

  private Reply found(Answer.Found found, Action action) {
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
          json -> json.writeStringField("state", state));
    }
    int partition = Routing.home(task.key().routingKey(), directory.count());
    return Reply.json(
        action == Action.CANCEL && task.open() ? 202 : 200,
        json -> TaskJson.writeWhole(json, task, partition, nowMs));
  }

  private static Reply ambiguous(String id, List<TaskKey> candidates) {
    return Reply.problem(
        409,
        "several tasks have the id " + Names.quote(id) + "; pick one by its tenant and orderingKey",
        json -> {
          json.writeArrayFieldStart("candidates");
          for (TaskKey key : candidates) {
            json.writeStartObject();
            TaskJson.writeKey(json, key);
            json.writeEndObject();
          }
          json.writeEndArray();
        });
  }
}
