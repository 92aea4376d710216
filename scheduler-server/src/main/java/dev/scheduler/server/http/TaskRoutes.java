package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Need;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Gets, cancels and retries one task. */
record TaskRoutes(Directory directory, Clock clock) {

  private static final long LONGEST_WAIT_MS = 60_000;
  private static final long ASK_AGAIN_MS = 250;

  List<Route> routes() {
    return List.of(
        new Route(
            Need.READ,
            "GET",
            "/v1/tasks/{id}",
            TaskQuery.parameters("wait"),
            exchange -> act(exchange, Action.READ)),
        new Route(
            Need.WRITE,
            "DELETE",
            "/v1/tasks/{id}",
            TaskQuery.parameters(),
            exchange -> act(exchange, Action.CANCEL)),
        new Route(
            Need.WRITE,
            "POST",
            "/v1/tasks/{id}/retry",
            TaskQuery.parameters("fresh"),
            // Under format 1 there are no steps to drop.
            exchange ->
                act(
                    exchange,
                    exchange.flag("fresh") && directory.format().allows(2)
                        ? Action.RESTART
                        : Action.RETRY)));
  }

  private CompletableFuture<Reply> act(Exchange exchange, Action action) {
    TaskQuery query = TaskQuery.of(exchange);
    Caller caller = exchange.caller();
    long waitsUntilMs = clock.millis() + waitMs(exchange);
    return CaughtUp.withTask(
            directory,
            exchange,
            ends ->
                (action == Action.RETRY || action == Action.RESTART) && !caller.hasAllPools()
                    ? retryInOwnPool(query, action, caller, ends)
                    : query.act(directory, action, ends))
        .thenCompose(answer -> awaitEnd(answer, waitsUntilMs))
        .thenCompose(
            answer ->
                answer instanceof Answer.Found found
                    ? children(found.task())
                        .thenApply(children -> found(found, children, action, caller))
                    : completedFuture(query.refusal(answer)));
  }

  private static long waitMs(Exchange exchange) {
    String given = exchange.query().getOrDefault("wait", "");
    return given.isEmpty()
        ? 0
        : Math.min(LONGEST_WAIT_MS, Problem.checking("wait", () -> Durations.parseMs(given)));
  }

  /** Gives an open task once it is final or the time is up. It outlasts a move of the partition. */
  private CompletableFuture<Answer> awaitEnd(Answer answer, long untilMs) {
    long leftMs = Math.min(LONGEST_WAIT_MS, untilMs - clock.millis());
    if (leftMs <= 0 || !(answer instanceof Answer.Found found) || !found.task().open()) {
      return completedFuture(answer);
    }
    TaskKey key = found.task().key();

    // An instance of the first release cannot be asked to wait, and is read again and again.
    CompletableFuture<Answer> ended =
        directory.format().allows(2)
            ? directory
                .partitions()
                .callHome(key, new FlowCall.AwaitEnd(key, leftMs))
                .orTimeout(leftMs, TimeUnit.MILLISECONDS)
            : failedFuture(new UnavailableException(FormatGate.NO_FLOWS));
    return ended.exceptionallyCompose(
        error -> {
          Executor later =
              CompletableFuture.delayedExecutor(
                  Math.min(ASK_AGAIN_MS, untilMs - clock.millis()),
                  TimeUnit.MILLISECONDS,
                  Runnable::run);
          return Futures.done()
              .thenComposeAsync(
                  then -> directory.partitions().callHome(key, new Call.Act(key, Action.READ)),
                  later)
              .exceptionally(away -> answer)
              .thenCompose(latest -> awaitEnd(latest, untilMs));
        });
  }

  private CompletableFuture<FlowCall.Members> children(Task task) {
    Gathering latest = task.flowOrNone().latestChildren();
    return latest == null
        ? completedFuture(FlowCall.Members.NONE)
        : directory
            .partitions()
            .callHome(task.key(), new FlowCall.Roll(task.key(), latest.step(), 0, 0));
  }

  private CompletableFuture<Answer> retryInOwnPool(
      TaskQuery query, Action action, Caller caller, Map<Integer, TopicPosition> ends) {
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
              return query.act(directory, action, ends);
            });
  }

  private Reply found(Answer.Found found, FlowCall.Members children, Action action, Caller caller) {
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
    int partition = directory.partitions().homeOf(task.key());
    return Reply.json(
        action == Action.CANCEL && task.open() ? 202 : 200,
        TaskJson.Whole.of(task, children, partition, nowMs, caller));
  }
}
