package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The durable tasks, against which each new step and each answer is judged. */
final class Model {
  final Set<Event> events = EnumSet.noneOf(Event.class);

  /** Keys that someone has asked to cancel, or to retry. */
  final Set<TaskKey> cancelAsked = new HashSet<>();

  final Set<TaskKey> retryAsked = new HashSet<>();

  /** Attempts that a pool gave up while a live worker was running them. */
  final Set<Token> wronged = new HashSet<>();

  final FlowModel flows;

  private final Timeline timeline;
  private final FakeTopic topic;
  private final Limits limits;
  private final KeyOrder order;
  private final Map<TaskKey, List<Task>> versions = new LinkedHashMap<>();
  private final Map<Token, Task> started = new HashMap<>();
  private final Set<Token> endedByResult = new HashSet<>();

  /** The payloads of the records with no id that have become tasks. */
  private final Set<Bytes> unnamed = new HashSet<>();

  private Consumer<History.Step> listener = step -> {};

  Model(Timeline timeline, FakeTopic topic, Limits limits) {
    this.limits = limits;
    this.timeline = timeline;
    this.topic = topic;
    order = new KeyOrder();
    flows = new FlowModel(timeline, this);
  }

  /** Without what changes with no step: where it waits, and who waits for it. */
  static Task plain(Task task) {
    return task.placed(Task.Placement.DUE)
        .with(task.flowOrNone().withWatchers(List.of()).withParent(null));
  }

  /** The listener hears each step before the tasks show it. */
  void onStep(Consumer<History.Step> listener) {
    this.listener = listener;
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
    Task task = plain(step.task());
    TaskKey key = task.key();
    Task old = get(key);
    timeline.trace("durable " + step.event(), key + " " + task.state() + " " + task.dueAtMs());
    events.add(step.event());
    skipIdleCancels(step.partition());
    Transition transition = new Transition(old, task, step.event(), step.clockMs());
    String fault =
        FlowWorkload.owns(key)
            ? flows.fault(step, transition)
            : switch (step.event()) {
              case SCHEDULED, DUPLICATE, REPLACED ->
                  Recurring.made(key)
                      ? Recurring.fault(old, task, tasks())
                      : byRecord(step.partition(), transition);
              case CANCELLED, CANCEL_REQUESTED -> {
                topic.log(step.partition()).order.passCancels(key::equals);
                yield cancelAsked.contains(key) ? transition.byCancel() : "nobody cancelled it";
              }
              case RETRIED ->
                  retryAsked.contains(key) ? transition.byRetry() : "G4: nobody retried it";
              case STARTED ->
                  !order.mayStart(key)
                      ? "G5: it is not its turn"
                      : order.passesAnEarlierArrival(key)
                          ? "G5, rule 21: it passes a task that was due at once before it"
                          : transition.byStart();
              case EXPIRED -> transition.byExpiry();
              case SUCCEEDED, FAILED, FATAL, RELEASED, TIMED_OUT, LOST -> transition.byEnd();
              case RETIMED -> transition.byRetime();
              case DEAD -> "its row was taken for lost";
              case SUSPENDED, RESUMED, SIGNALLED, PROGRESSED -> "it is in no flow";
            };
    if (timeline.check(fault == null, "%s, in %s of %s after %s", fault, step.event(), task, old)) {
      listener.accept(step);
      noteAttempts(step, old);
      if (step.event() == Event.STARTED) {
        limits.starts(task, step.trueMs(), tasks());
      }
      versions.computeIfAbsent(key, first -> new ArrayList<>()).add(task);
      if (step.holdOver() && transition.newVersion()) {
        order.letPassThosePutOff(task);
      }
      order.update(task, transition.newVersion(), step.event());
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
    int version = versions.getOrDefault(task.key(), List.of()).lastIndexOf(plain(task)) + 1;
    timeline.check(
        version >= Math.max(1, versionWhenAsked),
        "G4, rule 12: the answer is %s, but the task is %s",
        task,
        get(task.key()));
  }

  boolean settledBefore(int partition, long offset) {
    skipIdleCancels(partition);
    return topic.streams != null || topic.log(partition).settledBefore(offset);
  }

  /** Some records that have not had their effect, and are not excused. */
  Optional<String> unsettled() {
    Predicate<Published> hasTask = record -> unnamed.contains(record.submission.payload());
    if (topic.streams != null) {
      return topic.streams.unapplied(hasTask).map(Published::toString);
    }
    for (int partition = 0; partition < topic.partitions(); partition++) {
      skipIdleCancels(partition);
      if (!topic.log(partition).settled(hasTask)) {
        return Optional.of(
            "the records of partition " + partition + ": " + topic.log(partition).order);
      }
    }
    return Optional.empty();
  }

  private @Nullable String byRecord(int partition, Transition transition) {
    Task task = transition.task();
    RecordOrder records = topic.log(partition).order;
    Predicate<Published> fits =
        record ->
            transition.byRecord(record.submission) == null
                && (!record.lacksId() || task.spec().payload().equals(record.submission.payload()));
    if (!(topic.streams != null
        ? topic.streams.apply(task.key(), fits)
        : records.apply(task.key(), fits))) {
      return "G1, G6: that is not the effect of a next record, such as " + records;
    }
    boolean made = transition.event() == Event.SCHEDULED && task.key().id().contains(FakeTopic.ID);
    return made && !unnamed.add(task.spec().payload()) ? "G6: a record has a second task" : null;
  }

  private void noteAttempts(History.Step step, @Nullable Task old) {
    Task task = step.task();
    if (step.event() == Event.STARTED) {
      started.put(
          new Token(step.partition() % topic.founding, task.key(), task.attempt().secret()), task);
    } else if (old != null && old.attempt() != null && task.attempt() == null) {
      Token token =
          new Token(step.partition() % topic.founding, task.key(), old.attempt().secret());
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
    topic.log(partition).order.passCancels(key -> get(key) != null && !get(key).open());
  }
}
