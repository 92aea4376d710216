package dev.scheduler.core.simulation;

import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The durable tasks, against which each new step and each answer is judged. */
final class Model {
  final Set<Event> events = EnumSet.noneOf(Event.class);

  /** Keys that someone has asked to cancel, or to retry. */
  final Set<TaskKey> cancelAsked = new HashSet<>();

  final Set<TaskKey> retryAsked = new HashSet<>();

  /** Attempts that a pool gave up while a live worker was running them. */
  final Set<Token> wronged = new HashSet<>();

  private final Timeline timeline;
  private final FakeTopic topic;
  private final KeyOrder order;
  private final Map<TaskKey, List<Task>> versions = new LinkedHashMap<>();
  private final Map<Token, Task> started = new HashMap<>();
  private final Set<Token> endedByResult = new HashSet<>();

  Model(Timeline timeline, FakeTopic topic) {
    this.timeline = timeline;
    this.topic = topic;
    order = new KeyOrder();
  }

  @Nullable Task get(TaskKey key) {
    List<Task> all = versions.get(key);
    return all == null ? null : all.get(all.size() - 1);
  }

  List<Task> tasks() {
    return versions.keySet().stream().map(this::get).toList();
  }

  int version(TaskKey key) {
    return versions.getOrDefault(key, List.of()).size();
  }

  boolean hasItsKey(Task task) {
    return order.mayStart(task.key());
  }

  void apply(History.Step step) {
    Task task = step.task().placed(Task.Placement.DUE);
    TaskKey key = task.key();
    Task old = get(key);
    timeline.trace("durable " + step.event(), key + " " + task.state() + " " + task.dueAtMs());
    events.add(step.event());
    skipIdleCancels(step.partition());
    Deque<FakeTopic.Placed> records = topic.unapplied(step.partition());
    Submission next = records.isEmpty() ? null : records.element().submission();
    boolean named = next != null && next.key().equals(key);
    Transition transition = new Transition(old, task, step.event(), step.clockMs());
    String fault =
        switch (step.event()) {
          case SCHEDULED, DUPLICATE, REPLACED ->
              Recurring.made(key)
                  ? Recurring.fault(old, task, tasks())
                  : named
                      ? transition.byRecord(records.remove().submission())
                      : "G1, G6: the next record is " + next;
          case CANCELLED, CANCEL_REQUESTED -> {
            if (named && next.op() == TaskRecord.Op.CANCEL) {
              records.remove();
            }
            yield cancelAsked.contains(key) ? transition.byCancel() : "nobody cancelled it";
          }
          case RETRIED -> retryAsked.contains(key) ? transition.byRetry() : "G4: nobody retried it";
          case STARTED -> order.mayStart(key) ? transition.byStart() : "G5: it is not its turn";
          case EXPIRED -> transition.byExpiry();
          case SUCCEEDED, FAILED, FATAL, RELEASED, TIMED_OUT, LOST -> transition.byEnd();
          case RETIMED -> transition.byRetime();
          case DEAD -> "its row was taken for lost";
        };
    if (timeline.check(fault == null, "%s, in %s of %s after %s", fault, step.event(), task, old)) {
      noteAttempts(step, old);
      versions.computeIfAbsent(key, first -> new ArrayList<>()).add(task);
      order.update(task, transition.newVersion());
      skipIdleCancels(step.partition());
    }
  }

  void sealed(long length, long durable) {
    timeline.check(length >= durable, "rule 9: %d of %d commits are sealed", length, durable);
  }

  void handedOut(Assignment work, String worker, String pool) {
    Task task = started.get(work.token());
    if (timeline.check(task != null, "rule 1: %s is handed out but not durable", work.token())) {
      timeline.check(
          task.attempt().worker().equals(worker)
              && task.spec().pool().equals(pool)
              && task.spec().payload().equals(work.payload())
              && task.attempts() == work.attempt(),
          "G3: %s of pool %s got %s for %s",
          worker,
          pool,
          work,
          task);
    }
  }

  void resultAnswered(Token token, boolean accepted) {
    Task task = get(token.key());
    boolean live =
        task != null && task.attempt() != null && task.attempt().secret() == token.secret();
    timeline.check(
        accepted == endedByResult.contains(token) && !live,
        "G3, G4: the result of %s is %s, but the task is %s",
        token,
        accepted ? "accepted" : "stale",
        task);
  }

  /** An answer shows a durable version, and none older than was durable when it was asked for. */
  void taskAnswered(Task task, int versionWhenAsked) {
    int version =
        versions.getOrDefault(task.key(), List.of()).lastIndexOf(task.placed(Task.Placement.DUE))
            + 1;
    timeline.check(
        version >= Math.max(1, versionWhenAsked),
        "G4, rule 12: the answer is %s, but the task is %s",
        task,
        get(task.key()));
  }

  boolean settledBefore(int partition, long offset) {
    skipIdleCancels(partition);
    return topic.settledBefore(partition, offset);
  }

  private void noteAttempts(History.Step step, @Nullable Task old) {
    Task task = step.task();
    if (step.event() == Event.STARTED) {
      started.put(new Token(step.partition(), task.key(), task.attempt().secret()), task);
    } else if (old != null && old.attempt() != null && task.attempt() == null) {
      Token token = new Token(step.partition(), task.key(), old.attempt().secret());
      if (task.endOf(token.secret()).ending().reported()) {
        endedByResult.add(token);
      } else {
        timeline.check(
            step.event() == Event.TIMED_OUT || !wronged.contains(token),
            "G7: an attempt on a live worker was ended: %s",
            task);
      }
    }
  }

  /** The cancel of a final task makes no step. */
  private void skipIdleCancels(int partition) {
    Deque<FakeTopic.Placed> records = topic.unapplied(partition);
    while (!records.isEmpty()) {
      Submission next = records.element().submission();
      Task task = get(next.key());
      if (next.op() != TaskRecord.Op.CANCEL || task == null || task.open()) {
        return;
      }
      records.remove();
    }
  }
}
