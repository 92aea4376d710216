package dev.scheduler.core.partition;

import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.IntakeState;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.ArrayList;
import java.util.List;

/** Applies the Kafka partition's records in order: schedule, replace and cancel (G1, G6). */
final class RecordApplier {
  /** Callers give up sooner, so a wait this old is dropped. */
  private static final long LONGEST_WAIT_MS = 15_000;

  private record Waiter(TopicPosition position, long untilSteadyMs, Runnable then) {}

  private final PartitionContext context;
  private final Arrivals arrivals;
  private final TaskCommands commands;
  private final Budget budget;
  private final Outbox outbox;
  private final IntakeState state;
  private final List<Waiter> waiters = new ArrayList<>();

  RecordApplier(
      PartitionContext context,
      Arrivals arrivals,
      TaskCommands commands,
      Budget budget,
      Outbox outbox) {
    this.context = context;
    this.arrivals = arrivals;
    this.commands = commands;
    this.budget = budget;
    this.outbox = outbox;
    state = context.state().intake();
  }

  void receive(Batch batch) {
    if (!arrivals.add(batch)) {
      outbox.consumed(batch.bytes());
    }
  }

  /** Runs something once every record before a position has been applied. */
  void after(TopicPosition position, Runnable then) {
    if (state.position().reaches(position)) {
      then.run();
    } else {
      waiters.add(new Waiter(position, context.steadyMs() + LONGEST_WAIT_MS, then));
    }
  }

  /** Applies what it can, and returns whether that ended a wait. */
  boolean run() {
    arrivals.publish();
    while (!arrivals.queue.isEmpty() && hasRoom() && apply(arrivals.queue.element()).done()) {
      arrivals.queue.remove();
    }
    lookAhead();
    if (waiters.isEmpty()) {
      return false;
    }
    List<Waiter> over =
        waiters.stream().filter(waiter -> state.position().reaches(waiter.position())).toList();
    waiters.removeIf(
        waiter ->
            state.position().reaches(waiter.position())
                || waiter.untilSteadyMs() < context.steadyMs());
    over.forEach(waiter -> waiter.then().run());
    return !over.isEmpty();
  }

  private boolean hasRoom() {
    return !context.journal().full() && context.memory().unsaved().bytes() < budget.intakeBytes();
  }

  /** Asks for the tasks that the next records name, so that one round of reads serves many. */
  private void lookAhead() {
    int left = budget.roundTasks();
    long bytes = 0;
    for (Arrivals.Arrival arrival : arrivals.queue) {
      if (!context.loader().hasRoom() || left-- == 0 || bytes > budget.unreadBytes()) {
        return;
      }
      if (arrival instanceof Arrivals.Local local && context.load(local.key()).done()) {
        context.lines().prepare(local.key(), local.record().op() != TaskRecord.Op.SCHEDULE);
        Task task = context.get(local.key());
        bytes += task == null ? 0 : task.contentBytes();
      }
    }
  }

  private Step apply(Arrivals.Arrival arrival) {
    if (arrival instanceof Arrivals.Local local) {
      if (!take(local).done()) {
        return Step.AGAIN;
      }
      state.moveTo(local.next());
    } else if (arrival instanceof Arrivals.Forward forward
        && arrivals.acknowledged(forward.publication())) {
      state.moveTo(forward.next());
      state.forwarded(forward.home(), forward.next().offset() - 1);
      context.observer().forwarded();
    } else if (arrival instanceof Arrivals.Rejected rejected
        && arrivals.acknowledged(rejected.publication())) {
      state.moveTo(rejected.next());
      context.observer().rejected(rejected.rejection());
    } else if (arrival instanceof Arrivals.Gap gap && arrivals.acknowledged(gap.publication())) {
      state.moveTo(gap.next());
      state.recordsExpired();
      context.observer().recordsExpired(gap.count());
    } else if (arrival instanceof Arrivals.BatchEnd end) {
      state.moveTo(end.next());
      outbox.consumed(end.bytes());
    } else {
      return Step.AGAIN;
    }
    return Step.DONE;
  }

  private Step take(Arrivals.Local local) {
    Origin origin = local.origin();
    if (origin != null && !state.expects(origin)) {
      return Step.DONE;
    }
    Step applied =
        context
            .load(local.key())
            .then(
                () ->
                    local.record().op() == TaskRecord.Op.CANCEL
                        ? cancel(local.key())
                        : schedule(local));
    return origin == null ? applied : applied.thenDo(() -> state.took(origin));
  }

  private Step cancel(TaskKey key) {
    Task old = context.get(key);
    if (old == null) {
      return context.put(Event.CANCELLED, context.lifecycle().cancelUnseen(key));
    }
    return old.open() ? commands.cancel(old) : Step.DONE;
  }

  private Step schedule(Arrivals.Local local) {
    TaskRecord record = local.record();
    TaskSpec spec =
        new TaskSpec(
            record.type(),
            record.pool(),
            record.priority(),
            record.payload(),
            runAtMs(local),
            record.retry(),
            record.timeoutMs(),
            record.expireAfterMs(),
            record.revision(),
            local.traceparent());
    Task old = context.get(local.key());
    Lifecycle lifecycle = context.lifecycle();
    if (old != null && (record.op() == TaskRecord.Op.SCHEDULE || Lifecycle.outdated(old, spec))) {
      return context.put(Event.DUPLICATE, lifecycle.duplicate(old));
    }
    Step stored =
        old == null
            ? context.put(Event.SCHEDULED, lifecycle.schedule(local.key(), spec, ""))
            : context.put(Event.REPLACED, lifecycle.replace(old, spec));
    if (stored.done() && record.runAtMs() == null && record.delayMs() == null) {
      state.tookImmediate(spec.runAtMs());
    }
    return stored;
  }

  private long runAtMs(Arrivals.Local local) {
    TaskRecord record = local.record();
    if (record.runAtMs() != null) {
      return record.runAtMs();
    }
    return record.delayMs() != null
        ? Math.min(Times.MAX_MS, local.publishedMs() + record.delayMs())
        : state.immediateMs(local.publishedMs(), context.nowMs());
  }
}
