package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds, reads, cancels and retries tasks for callers. */
final class TaskCommands {
  /** One call rewrites about this much, so that it is answered in time however large the tasks. */
  private static final long VISIT_BYTES = 1 << 20;

  private final PartitionContext context;
  private final PoolLinks links;

  TaskCommands(PartitionContext context, PoolLinks links) {
    this.context = context;
    this.links = links;
  }

  void find(Call.Find find, Consumer<List<TaskKey>> caller) {
    Consumer<List<TaskKey>> reply = find.glance() ? caller : keys -> context.reply(caller, keys);
    // Only its ordering key can have brought a task to another partition than that of its id.
    boolean home =
        Routing.home(find.id(), context.territory().count()) == context.state().partition();
    if ((home && find.tenant() == null) || context.loader().mayHaveOrdered(find.id())) {
      scan(find, reply);
    } else if (home) {
      // The task is loaded, so the call that follows needs no read.
      TaskKey key = new TaskKey(requireNonNull(find.tenant()), "", find.id());
      context
          .pending()
          .add(
              () ->
                  context
                      .load(key)
                      .thenDo(
                          () -> reply.accept(context.get(key) == null ? List.of() : List.of(key))));
    } else {
      reply.accept(List.of());
    }
  }

  private void scan(Call.Find find, Consumer<List<TaskKey>> reply) {
    // Memory is looked at first, since a task that leaves it during the read is in the table by
    // then.
    Set<TaskKey> keys =
        new TreeSet<>(context.memory().find(find.id(), find.tenant(), find.limit()));
    keys.removeIf(key -> !context.territory().has(key));
    context.watch(
        context
            .state()
            .tasks()
            .find(find.id(), find.tenant(), find.limit())
            .thenAccept(
                stored -> {
                  keys.addAll(stored);
                  reply.accept(List.copyOf(keys));
                }));
  }

  void act(Call.Act act, Consumer<Answer> reply) {
    TaskKey key = act.key();
    Action action = act.action();
    context
        .pending()
        .add(
            () -> {
              if (!context.load(key).done()) {
                return Step.AGAIN;
              }
              Task task = context.get(key);
              boolean applies = task != null && action.appliesTo(task);
              if (applies && !apply(action, requireNonNull(task), act.by()).done()) {
                return Step.AGAIN;
              }
              Task after = context.get(key);
              context.reply(
                  reply, after == null ? new Answer.Missing() : new Answer.Found(after, applies));
              return Step.DONE;
            });
  }

  /** Acts on a bulk action's tasks. */
  void visit(Call.Visit visit, Consumer<List<Task>> reply) {
    List<Task> visited = new ArrayList<>();
    AtomicLong room = new AtomicLong(visit.inOrder() ? VISIT_BYTES : Long.MAX_VALUE);
    context
        .pending()
        .inOrder(
            List.copyOf(visit.candidates().entrySet()),
            candidate -> context.prepareChange(candidate.getValue()),
            candidate ->
                room.get() <= 0
                    ? Step.DONE
                    : context
                        .load(candidate.getValue())
                        .then(
                            () -> {
                              Task task = context.get(candidate.getValue());
                              if (task == null || !visit.concerns(candidate.getKey(), task)) {
                                return Step.DONE;
                              }
                              return apply(visit.action(), task, visit.by())
                                  .thenDo(
                                      () -> {
                                        visited.add(task.summary());
                                        room.addAndGet(-task.contentBytes());
                                      });
                            }),
            () -> context.reply(reply, visited));
  }

  /**
   * Cancels an open task that is loaded. If it is running, its pool is told to stop the attempt.
   */
  Step cancel(Task task, String detail, @Nullable String by) {
    Task cancelled = context.lifecycle().by(by).cancel(task, detail);
    if (task.attempt() == null) {
      return context.put(Event.CANCELLED, cancelled);
    }
    return context
        .put(Event.CANCEL_REQUESTED, cancelled)
        .thenDo(
            () ->
                links.tell(
                    task.spec().pool(),
                    new AttemptChange.Live(
                        requireNonNull(context.memory().running().of(task.key())), null)));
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
              if (!context.load(key).done()) {
                return Step.AGAIN;
              }
              Task task = context.get(key);
              RunningAttempt attempt = context.memory().running().of(key);
              if (task == null || task.spec().known()) {
                return Step.DONE;
              }
              if (!context.put(Event.DEAD, context.lifecycle().unreadable(key, cause)).done()) {
                return Step.AGAIN;
              }
              if (attempt != null) {
                links.tell(
                    attempt.queue().pool(),
                    new AttemptChange.Ended(attempt.token(), attempt.worker(), false));
              }
              return Step.DONE;
            });
  }

  private Step apply(Action action, Task task, @Nullable String by) {
    return switch (action) {
      case READ -> Step.DONE;
      case CANCEL -> cancel(task, "", by);
      case RETRY, RESTART ->
          context.put(
              Event.RETRIED, context.lifecycle().by(by).retry(task, action == Action.RESTART));
    };
  }
}
