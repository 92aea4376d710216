package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.IntakeState;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.settings.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import org.jspecify.annotations.Nullable;

/**
 * Applies the Kafka partition's records in order: schedule, replace, cancel, cancel-all and signal
 * (G1, G6).
 */
final class RecordApplier {
  /** Callers give up sooner, so a wait this old is dropped. */
  private static final long LONGEST_WAIT_MS = 15_000;

  /** The instance that took a record may have heard of a new format this much sooner. */
  private static final long RAISE_HEARD_MS = 3_000;

  private record Waiter(TopicPosition position, long untilSteadyMs, Runnable then) {}

  private final PartitionContext context;
  final Arrivals arrivals;
  private final CutCheck check;
  private final Publisher publisher;
  private final QueueAdmission admission;
  private final ClockCorrection clock;
  private final TaskCommands commands;
  private final Quotas quotas;
  private final KeyCancel keyCancel;
  private final Budget budget;
  private final Outbox outbox;
  private final IntakeState state;
  private final List<Waiter> waiters = new ArrayList<>();

  /** The report of lost forwards, which must be published before the next forward is taken. */
  private Publisher.@Nullable Item lossReport;

  /** The tenants' settings have been read since the records up to here arrived. */
  private TopicPosition settingsReadAt = TopicPosition.NONE;

  private boolean readingSettings;

  RecordApplier(
      PartitionContext context,
      Publisher publisher,
      QueueAdmission admission,
      Quotas quotas,
      ClockCorrection clock,
      TaskCommands commands,
      Budget budget,
      Outbox outbox) {
    this.context = context;
    this.publisher = publisher;
    this.admission = admission;
    this.clock = clock;
    this.commands = commands;
    this.quotas = quotas;
    keyCancel = new KeyCancel(context, commands);
    this.budget = budget;
    this.outbox = outbox;
    arrivals = new Arrivals(context, publisher, admission);
    check = new CutCheck(context, arrivals, outbox);
    state = context.state().intake();
  }

  void startReading() {
    check.begin();
  }

  void receive(Batch batch) {
    check.receive(batch);
  }

  /** Runs something once every record before a position has been applied. */
  void after(TopicPosition position, Runnable then) {
    if (reached(position)) {
      then.run();
    } else {
      waiters.add(new Waiter(position, context.steadyMs() + LONGEST_WAIT_MS, then));
    }
  }

  /** Applies what it can, and returns whether that ended a wait. */
  boolean run() {
    check.run();
    while (!arrivals.queue.isEmpty() && hasRoom() && apply(arrivals.queue.element()).done()) {
      arrivals.queue.remove();
    }
    publisher.run();
    lookAhead();
    if (waiters.isEmpty()) {
      return false;
    }
    List<Waiter> over = waiters.stream().filter(waiter -> reached(waiter.position())).toList();
    waiters.removeIf(
        waiter -> reached(waiter.position()) || waiter.untilSteadyMs() < context.steadyMs());
    over.forEach(waiter -> waiter.then().run());
    return !over.isEmpty();
  }

  /** Nothing is evicted during a read, so a slow one would let the saved tasks pile up. */
  private boolean hasRoom() {
    return !context.journal().full()
        && !(context.loader().reading() && context.memory().bytes() >= budget.mostBytes())
        && context.memory().unsaved().bytes() < budget.intakeBytes();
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

  private boolean reached(TopicPosition position) {
    return check.trusted() && state.position().reaches(position);
  }

  private Step apply(Arrivals.Arrival arrival) {
    if (arrival instanceof Arrivals.Local local) {
      return take(local)
          .thenDo(
              () -> {
                admission.applied(local.queue());
                state.moveTo(local.next());
              });
    } else if (arrival instanceof Arrivals.Sent sent && sent.item().published()) {
      return admit(sent.origin(), sent.next()).thenDo(() -> pass(sent));
    } else if (arrival instanceof Arrivals.Dropped dropped) {
      return admit(dropped.origin(), dropped.next())
          .thenDo(
              () -> {
                context.tenants().refusals.drop();
                skip(dropped.origin(), dropped.next());
              });
    } else if (arrival instanceof Arrivals.Gap gap && gap.report().published()) {
      state.moveTo(gap.next());
      state.recordsExpired();
      context.observer().recordsExpired(gap.count());
    } else if (arrival instanceof Arrivals.Cut cut && cut.report().published()) {
      state.cut(cut.next(), context.state().format().allows(2));
      context.observer().recordsLost(requireNonNull(cut.report().rejection()).reason());
      check.resume();
      settingsReadAt = TopicPosition.NONE;
    } else if (arrival instanceof Arrivals.Repeat repeat) {
      state.moveTo(repeat.next());
    } else if (arrival instanceof Arrivals.BatchEnd end) {
      state.moveTo(end.next());
      outbox.consumed(end.bytes());
    } else {
      return Step.AGAIN;
    }
    return Step.DONE;
  }

  private void pass(Arrivals.Sent sent) {
    skip(sent.origin(), sent.next());
    Outgoing.ToHome forward = sent.item().forward();
    if (forward != null) {
      state.forwarded(forward.home(), forward.record().offset());
      context.observer().forwarded();
      return;
    }
    context.observer().rejected(requireNonNull(sent.item().rejection()));
  }

  private void skip(@Nullable Origin origin, TopicPosition next) {
    state.moveTo(next);
    // A rejected forward still counts as taken. The origin's next forward names it, and would
    // otherwise be ignored.
    if (origin != null && state.expects(origin)) {
      took(origin);
    }
  }

  /**
   * Makes ready to take a forward. If it skips some that Kafka has lost, that is listed first,
   * since nobody would find it out again after a crash.
   */
  private Step admit(@Nullable Origin origin, TopicPosition next) {
    if (origin == null || !state.expects(origin)) {
      return Step.DONE;
    }
    if (lossReport == null && state.followsLostForwards(origin)) {
      String report =
          "records-lost: Kafka acknowledged and then lost records that were forwarded here from partition %d, where the last of them has offset %d"
              .formatted(origin.partition(), origin.previousOffset());
      lossReport = publisher.report(next.topicId(), next.offset() - 1, report);
      context.observer().recordsLost(report);
    }
    return lossReport == null || lossReport.published() ? Step.DONE : Step.AGAIN;
  }

  private void took(Origin origin) {
    lossReport = null;
    state.took(origin);
  }

  private Step take(Arrivals.Local local) {
    Origin origin = local.origin();
    if (origin != null && !state.expects(origin)) {
      return Step.DONE;
    }
    if (local.record().usesFlows() && !context.state().format().allows(2)) {
      if (Math.abs(context.nowMs() - local.publishedMs()) > RAISE_HEARD_MS) {
        arrivals.rejectFirst(FormatGate.NO_FLOWS);
      }
      return Step.AGAIN;
    }
    Step applied =
        admit(origin, local.next())
            .then(
                () ->
                    context.tenants().rules().erased(local.key().tenant())
                        ? drop(local)
                        : context.load(local.key()).then(() -> act(local)));
    return origin == null ? applied : applied.thenDo(() -> took(origin));
  }

  private Step act(Arrivals.Local local) {
    return switch (local.record().op()) {
      case SCHEDULE, REPLACE -> refusedAtMaxOpen(local) ? Step.AGAIN : schedule(local);
      case CANCEL -> cancel(local.key(), local.sender());
      case CANCEL_ALL -> keyCancel.run(local);
      case SIGNAL -> signal(local);
    };
  }

  private Step drop(Arrivals.Local local) {
    if (settingsReadAt.reaches(local.next())) {
      return Step.DONE.thenDo(context.tenants().refusals::drop);
    } else if (!readingSettings) {
      readingSettings = true;
      TopicPosition upTo = arrivals.tail();
      context.watch(
          context
              .refreshTenants()
              .thenRun(
                  () -> {
                    readingSettings = false;
                    settingsReadAt = upTo;
                  }));
    }
    return Step.AGAIN;
  }

  /**
   * Rejects the first record if it would pass its tenant's maxOpen. The tenant's next records go
   * with it, so that a flood costs a publication for each batch, and not for each record.
   */
  private boolean refusedAtMaxOpen(Arrivals.Local first) {
    String tenant = first.key().tenant();
    String refusal = first.raw() != null && opensUnchecked(first) ? quotas.refusal(tenant) : null;
    if (refusal == null) {
      return false;
    }
    int refused = 0;
    for (ListIterator<Arrivals.Arrival> queue = arrivals.queue.listIterator(); queue.hasNext(); ) {
      if (queue.next() instanceof Arrivals.Local local && local.key().tenant().equals(tenant)) {
        // Any other kind of record may make room, or turn a later one into a duplicate.
        if (local.raw() == null
            || local.sender() != null
            || !local.record().describesTask()
            || !(refused == 0 || context.loader().hasOrReadsAhead(local.key()))) {
          break;
        } else if (opensUnchecked(local)) {
          queue.set(arrivals.rejection(local, refusal));
          refused++;
        }
      }
    }
    context.tenants().refusals.refused(tenant, Field.MAX_OPEN, refused, context.nowMs());
    return true;
  }

  /** Whether a loaded record would open a task, and has not been admitted over HTTP. */
  private boolean opensUnchecked(Arrivals.Local local) {
    Task old = context.get(local.key());
    return local.sender() == null
        && (old == null || (!old.open() && local.record().op() == TaskRecord.Op.REPLACE));
  }

  private Step signal(Arrivals.Local local) {
    TaskRecord record = local.record();
    String refusal = context.flows().waits.refusal(local.key(), record.signal(), record.payload());
    if (refusal != null) {
      arrivals.rejectFirst("signal: " + refusal);
      return Step.AGAIN;
    }
    return context.flows().waits.signal(local.key(), record.signal(), record.payload());
  }

  private Step cancel(TaskKey key, @Nullable String by) {
    Task old = context.get(key);
    if (old == null) {
      return context.put(
          Event.CANCELLED,
          context.lifecycle().by(by).cancelUnseen(key, context.flows().awaiting(key)));
    }
    return old.open() ? commands.cancel(old, "", by) : Step.DONE;
  }

  private Step schedule(Arrivals.Local local) {
    TaskRecord record = local.whole();
    boolean immediate = record.immediate();
    if (immediate && local.key().ordered() && clock.holdsOrderedTasks()) {
      return Step.AGAIN;
    }
    TaskSpec spec =
        record.spec(
            runAtMs(local), local.traceparent(), immediate && context.state().format().allows(2));
    Task old = context.get(local.key());
    Lifecycle lifecycle = context.lifecycle().by(local.sender());
    if (old != null && (record.op() == TaskRecord.Op.SCHEDULE || Lifecycle.outdated(old, spec))) {
      return context.put(Event.DUPLICATE, lifecycle.duplicate(old, ""));
    }
    Step stored =
        old == null
            ? context.put(
                Event.SCHEDULED,
                lifecycle.schedule(local.key(), spec, context.flows().awaiting(local.key()), ""))
            : context.put(Event.REPLACED, lifecycle.replace(old, spec));
    if (stored.done() && immediate && !passesFloor(local)) {
      state.tookImmediate(spec.runAtMs());
    }
    return stored;
  }

  private long runAtMs(Arrivals.Local local) {
    TaskRecord record = local.record();
    if (record.runAtMs() != null) {
      return record.runAtMs();
    }
    if (record.delayMs() != null) {
      return Math.min(Times.MAX_MS, local.publishedMs() + record.delayMs());
    }
    return passesFloor(local)
        ? Math.min(local.publishedMs(), context.nowMs())
        : state.immediateMs(local.publishedMs(), context.nowMs());
  }

  /** A task with no ordering key need not wait for those that a wrong clock has put off. */
  private boolean passesFloor(Arrivals.Local local) {
    return !local.key().ordered() && clock.floorIsAhead();
  }
}
