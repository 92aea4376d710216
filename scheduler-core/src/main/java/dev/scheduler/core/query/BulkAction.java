package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One call of a bulk action: lists a page of tasks, and then acts on each partition's tasks in the
 * order that they first had.
 *
 * <p>A retry goes through final tasks from the oldest to the newest, so that this order holds from
 * one call to the next too. It stops at the newest that there was when it began, or it would meet
 * again the tasks that die again.
 *
 * @param ends how far each partition reads first
 */
public record BulkAction(
    Partitions partitions, Filter filter, Action action, Map<Integer, TopicPosition> ends) {
  private static final int TASKS_PER_VISIT = 500;

  /**
   * How many tasks a call has acted on, or would have.
   *
   * @param next where the next call goes on, or null at the end
   */
  public record Done(int count, @Nullable ListCursor next) {}

  /** Acts on up to so many tasks. Only partitions that read format 2 can scan oldest first. */
  public CompletableFuture<Done> run(
      ListCursor from, int limit, boolean dryRun, FormatGate format) {
    boolean begins = from.equals(ListCursor.START) && action == Action.RETRY && format.allows(2);
    CompletableFuture<ListCursor> start =
        begins ? newestEndMs().thenApply(ms -> from.endingBefore(ms + 1)) : completedFuture(from);
    return start.thenCompose(
        at ->
            new Listing(partitions, filter, action, at.oldestFirst(), ends)
                .page(at, limit)
                .thenCompose(
                    page -> {
                      List<Task> tasks =
                          page.tasks().stream()
                              .filter(task -> task.open() || at.reaches(task.endedAtMs()))
                              .toList();
                      ListCursor next =
                          page.next() == null || tasks.size() < page.tasks().size()
                              ? null
                              : page.next().endingBefore(at.untilMs());
                      return (dryRun ? completedFuture(tasks.size()) : act(tasks))
                          .thenApply(count -> new Done(count, next));
                    }));
  }

  /**
   * A time after which no task has ended. It comes from the partitions and not from a clock, since
   * an end may be stamped ahead of the clock.
   */
  private CompletableFuture<Long> newestEndMs() {
    return Futures.each(
            partitions.all(), home -> partitions.call(home, ends.get(home), new Call.Stamp()))
        .thenApply(Collections::max);
  }

  private CompletableFuture<Integer> act(List<Task> tasks) {
    Map<Integer, List<Task>> byHome =
        tasks.stream()
            .sorted(Comparator.comparing(Task::originalPlace))
            .collect(
                Collectors.groupingBy(
                    task -> partitions.homeOf(task.key()), TreeMap::new, Collectors.toList()));
    return Futures.each(byHome.entrySet(), home -> act(home.getKey(), home.getValue()))
        .thenApply(counts -> counts.stream().mapToInt(count -> count).sum());
  }

  private CompletableFuture<Integer> act(int home, List<Task> tasks) {
    if (tasks.isEmpty()) {
      return completedFuture(0);
    }
    List<Task> some = tasks.subList(0, Math.min(TASKS_PER_VISIT, tasks.size()));
    Map<Position, TaskKey> candidates = new LinkedHashMap<>();
    some.forEach(task -> candidates.put(Candidates.position(task), task.key()));
    return partitions
        .call(
            home,
            null,
            new Call.Visit(filter, candidates, action, /* dryRun= */ false, /* inOrder= */ true))
        .thenCompose(
            visited -> {
              // The partition may have stopped after the last task that it gives.
              Set<TaskKey> done = visited.stream().map(Task::key).collect(Collectors.toSet());
              int reached =
                  IntStream.range(0, some.size())
                      .filter(index -> done.contains(some.get(index).key()))
                      .max()
                      .orElse(some.size() - 1);
              return act(home, List.copyOf(tasks.subList(reached + 1, tasks.size())))
                  .thenApply(rest -> visited.size() + rest);
            });
  }
}
