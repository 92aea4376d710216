package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Finds, reads, cancels and retries tasks for callers. */
final class TaskCommands {
  private final PartitionContext context;
  private final PoolLinks links;

  TaskCommands(PartitionContext context, PoolLinks links) {
    this.context = context;
    this.links = links;
  }

  void find(Call.Find find, Consumer<List<TaskKey>> reply) {
    // Memory first: a task that leaves it during the read is in the table by then.
    Set<TaskKey> keys =
        new TreeSet<>(context.memory().find(find.id(), find.tenant(), find.limit()));
    context.watch(
        context
            .state()
            .tasks()
            .find(find.id(), find.tenant(), find.limit())
            .thenAccept(
                stored -> {
                  keys.addAll(stored);
                  context.reply(reply, List.copyOf(keys));
                }));
  }

  void act(TaskKey key, Action action, Consumer<Answer> reply) {
    context
        .pending()
        .add(
            () -> {
              if (!context.has(key)) {
                return false;
              }
              Task task = context.get(key);
              boolean applies = task != null && action.appliesTo(task);
              if (applies && !apply(action, requireNonNull(task))) {
                return false;
              }
              Task after = context.get(key);
              context.reply(
                  reply, after == null ? new Answer.Missing() : new Answer.Found(after, applies));
              return true;
            });
  }

  void visit(Call.Visit visit, Consumer<List<Task>> reply) {
    List<Task> visited = new ArrayList<>();
    context
        .pending()
        .forEach(
            visit.candidates().entrySet(),
            candidate -> {
              if (!context.has(candidate.getValue())) {
                return false;
              }
              Task task = context.get(candidate.getValue());
              if (task != null
                  && Candidates.position(task).equals(candidate.getKey())
                  && visit.filter().matches(task)
                  && visit.action().appliesTo(task)) {
                if (!visit.dryRun() && !apply(visit.action(), task)) {
                  return false;
                }
                visited.add(task.summary());
              }
              return true;
            },
            () -> context.reply(reply, visited));
  }

  /** Cancels an open task, or returns false if more must be loaded first. */
  boolean cancel(Task task) {
    boolean live = task.attempt() != null;
    if (!context.put(
        live ? Event.CANCEL_REQUESTED : Event.CANCELLED, context.lifecycle().cancel(task))) {
      return false;
    }
    if (live) {
      links.tell(
          task.spec().pool(),
          new AttemptChange.Live(requireNonNull(context.memory().running().of(task.key())), null));
    }
    return true;
  }

  /**
   * Stores the dead task that stands in for one that cannot be decoded, which frees its key and
   * slot.
   */
  void bury(TaskKey key, String cause) {
    context
        .pending()
        .add(
            () -> {
              if (!context.has(key)) {
                return false;
              }
              Task task = context.get(key);
              RunningAttempt attempt = context.memory().running().of(key);
              if (task == null || task.spec().known()) {
                return true;
              }
              if (!context.put(Event.DEAD, context.lifecycle().unreadable(key, cause))) {
                return false;
              }
              if (attempt != null) {
                links.tell(
                    attempt.queue().pool(),
                    new AttemptChange.Ended(attempt.token(), attempt.worker(), false));
              }
              return true;
            });
  }

  private boolean apply(Action action, Task task) {
    return switch (action) {
      case READ -> true;
      case CANCEL -> cancel(task);
      case RETRY -> context.put(Event.RETRIED, context.lifecycle().retry(task));
    };
  }
}
