package dev.scheduler.server.http;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.diagnosis.FlowWhy;
import dev.scheduler.core.diagnosis.Reason;
import dev.scheduler.core.diagnosis.Why;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.ChainSearch;
import dev.scheduler.core.query.Lookup;
import dev.scheduler.core.wire.Question;
import dev.scheduler.server.access.Need;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says why a task has not finished. Where other routes answer 503, it names that as the reason. */
record WhyRoute(Directory directory, Clock clock) {
  /** Leaves time to read what is stored, within what a client waits. */
  private static final long CATCH_UP_MS = 3_000;

  private static final long FOLLOW_MS = 5_000;

  record WhyJson(
      String reason, String message, @JsonInclude(NON_NULL) @Nullable Holder blockedBy) {}

  /** The task in the way. If that is at the end of a flow, it comes with its own reason. */
  record Holder(
      @JsonUnwrapped TaskJson.Summary task, @JsonInclude(NON_NULL) @Nullable String reason) {}

  List<Route> routes() {
    return List.of(
        new Route(Need.READ, "GET", "/v1/tasks/{id}/why", TaskQuery.parameters(), this::why));
  }

  private CompletableFuture<Reply> why(Exchange exchange) {
    TaskQuery query = TaskQuery.of(exchange);
    return CaughtUp.withTask(directory, exchange, ends -> query.act(directory, Action.READ, ends))
        .orTimeout(CATCH_UP_MS, TimeUnit.MILLISECONDS)
        .handle((answer, behind) -> Optional.ofNullable(answer))
        .thenCompose(
            answer ->
                answer.isPresent()
                    ? explain(query, answer.get(), false)
                    : query
                        .act(directory, Action.READ, Map.of())
                        .thenCompose(stored -> explain(query, stored, true)))
        .exceptionally(
            error ->
                reply(
                    Why.unavailable(
                        Futures.cause(error) instanceof UnavailableException known
                            ? String.valueOf(known.getMessage())
                            : "a partition does not answer")));
  }

  private CompletableFuture<Reply> explain(TaskQuery query, Answer answer, boolean lagging) {
    if (answer instanceof Answer.Found found) {
      Task task = found.task();
      return explain(task)
          .thenCombine(
              cancelsThatMissed(task),
              (why, cancels) -> cancels.isEmpty() ? why : why.missedBy(cancels.get(0), task))
          .thenApply(why -> reply(lagging ? Why.lagging(why) : why));
    }
    return completedFuture(
        lagging && answer instanceof Answer.Missing
            ? reply(Why.lagging(null))
            : query.refusal(answer));
  }

  /** The search asks every partition, and one that is away must not cost the answer. */
  private CompletableFuture<List<Task>> cancelsThatMissed(Task task) {
    return task.unmatchedCancel()
        ? completedFuture(List.of())
        : Lookup.cancelsThatMissed(directory.partitions(), task.key())
            .orTimeout(1, TimeUnit.SECONDS)
            .exceptionally(error -> List.of());
  }

  private CompletableFuture<Why> explain(Task task) {
    Why own = Why.of(task, clock.millis());
    if (own != null) {
      return own.reason() == Reason.AWAITING_TASKS ? follow(task, own) : completedFuture(own);
    }
    if (task.placement() != Task.Placement.BEHIND) {
      return inPool(task);
    }
    // The task may have got its ordering key since it was read, so ask which task holds it now.
    return directory
        .partitions()
        .callHome(task.key(), new Call.Head(task.key()))
        .thenCompose(
            answer ->
                answer instanceof Answer.Found head && !head.task().key().equals(task.key())
                    ? completedFuture(Why.behind(task, head.task(), clock.millis()))
                    : inPool(task));
  }

  /**
   * Goes down to the task that holds the flow up. A partition that is away does not cost the
   * answer.
   */
  private CompletableFuture<Why> follow(Task task, Why own) {
    return ChainSearch.ofSuspended(directory.partitions(), task.key())
        .thenCompose(
            chain ->
                directory
                    .partitions()
                    .callHome(chain.last(), new Call.Act(chain.last(), Action.READ))
                    .thenCompose(
                        answer -> {
                          if (chain.tasks().size() == 1
                              || !(answer instanceof Answer.Found found)) {
                            return completedFuture(FlowWhy.through(own, chain, null, null));
                          }
                          Why holders = Why.of(found.task(), clock.millis());
                          return (holders != null
                                  ? completedFuture(holders)
                                  : explain(found.task()))
                              .thenApply(why -> FlowWhy.through(own, chain, found.task(), why));
                        }))
        .orTimeout(FOLLOW_MS, TimeUnit.MILLISECONDS)
        .exceptionally(
            error ->
                new Why(
                    own.reason(),
                    own.message()
                        + " Which of them holds it up cannot be found now, since a partition does not answer.",
                    null));
  }

  private CompletableFuture<Why> inPool(Task task) {
    return directory
        .askPatiently(new Question.Obstacle(task.queue()))
        .thenApply(holdUp -> Why.held(task, holdUp, clock.millis()));
  }

  private Reply reply(Why why) {
    return Reply.json(
        200,
        new WhyJson(
            why.reason().label(),
            why.message(),
            why.blockedBy() == null
                ? null
                : new Holder(
                    TaskJson.Summary.of(why.blockedBy(), clock.millis()),
                    why.blockersReason() == null ? null : why.blockersReason().label())));
  }
}
