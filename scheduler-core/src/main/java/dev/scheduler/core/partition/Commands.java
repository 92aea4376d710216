package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.pool.News;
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
final class Commands {
  private final Ledger ledger;
  private final PoolLinks links;

  Commands(Ledger ledger, PoolLinks links) {
    this.ledger = ledger;
    this.links = links;
  }

  void find(Call.Find find, Consumer<List<TaskKey>> reply) {
    // Memory first: a task that leaves it during the read is in the table by then.
    Set<TaskKey> keys = new TreeSet<>(ledger.memory().find(find.id(), find.tenant(), find.limit()));
    ledger.watch(
        ledger
            .state()
            .tasks()
            .find(find.id(), find.tenant(), find.limit())
            .thenAccept(
                stored -> {
                  keys.addAll(stored);
                  ledger.reply(reply, List.copyOf(keys));
                }));
  }

  void act(TaskKey key, Action action, Consumer<Answer> reply) {
    ledger
        .jobs()
        .add(
            () -> {
              if (!ledger.has(key)) {
                return false;
              }
              Task task = ledger.get(key);
              boolean applies = task != null && action.appliesTo(task);
              if (applies && !apply(action, requireNonNull(task))) {
                return false;
              }
              Task after = ledger.get(key);
              ledger.reply(
                  reply, after == null ? new Answer.Missing() : new Answer.Found(after, applies));
              return true;
            });
  }

  void visit(Call.Visit visit, Consumer<List<Task>> reply) {
    List<Task> visited = new ArrayList<>();
    ledger
        .jobs()
        .forEach(
            visit.candidates().entrySet(),
            candidate -> {
              if (!ledger.has(candidate.getValue())) {
                return false;
              }
              Task task = ledger.get(candidate.getValue());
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
            () -> ledger.reply(reply, visited));
  }

  /** Cancels an open task, or returns false if more must be loaded first. */
  boolean cancel(Task task) {
    boolean live = task.attempt() != null;
    if (!ledger.put(
        live ? Event.CANCEL_REQUESTED : Event.CANCELLED, ledger.lifecycle().cancel(task))) {
      return false;
    }
    if (live) {
      links.tell(
          task.spec().pool(),
          new News.Live(requireNonNull(ledger.memory().running().of(task.key())), null));
    }
    return true;
  }

  /**
   * Stores the dead task that stands in for one that cannot be decoded, which frees its key and
   * slot.
   */
  void bury(TaskKey key, String cause) {
    ledger
        .jobs()
        .add(
            () -> {
              if (!ledger.has(key)) {
                return false;
              }
              Task task = ledger.get(key);
              RunningAttempt attempt = ledger.memory().running().of(key);
              if (task == null || task.spec().known()) {
                return true;
              }
              if (!ledger.put(Event.DEAD, ledger.lifecycle().unreadable(key, cause))) {
                return false;
              }
              if (attempt != null) {
                links.tell(
                    attempt.queue().pool(),
                    new News.Ended(attempt.token(), attempt.worker(), false));
              }
              return true;
            });
  }

  private boolean apply(Action action, Task task) {
    return switch (action) {
      case READ -> true;
      case CANCEL -> cancel(task);
      case RETRY -> ledger.put(Event.RETRIED, ledger.lifecycle().retry(task));
    };
  }
}
