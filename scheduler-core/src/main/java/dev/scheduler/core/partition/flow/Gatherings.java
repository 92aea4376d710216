package dev.scheduler.core.partition.flow;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.flow.Tally;
import dev.scheduler.core.model.record.FlowJson;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Suspensions;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Watch;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.query.Status;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The waiting task's side of a wait for tasks: its notes, from their making to their deletion. */
final class Gatherings {
  private static final int ERASE_AHEAD = 200;

  private final Flows flows;
  private final FlowContext context;

  Gatherings(Flows flows) {
    this.flows = flows;
    context = flows.context;
  }

  static List<TaskKey> needs(Watch watch) {
    return List.of(
        Notes.tally(watch.waiter(), watch.gathering()),
        Notes.input(watch.waiter(), watch.gathering(), watch.index()));
  }

  /** A loaded tally. */
  static @Nullable Tally tally(FlowContext context, TaskKey key) {
    Bytes content = context.note(key);
    return content == null ? null : Tally.read(content);
  }

  /** A loaded page of a roll, which is empty if it is lost. */
  static List<TaskKey> page(FlowContext context, TaskKey key) {
    Bytes content = context.note(key);
    return content == null
        ? List.of()
        : new ByteReader(content).list(in -> new TaskKey(key.tenant(), in.text(), in.text()));
  }

  /** Whether memory has what {@link #open} needs. If not, that is asked for. */
  boolean canOpen(TaskKey waiter, Gathering gathering) {
    return !gathering.repeated() || context.has(Notes.tally(waiter, gathering.number()));
  }

  /**
   * Begins a round, and owes an errand for each member that has not succeeded in an earlier one.
   */
  void open(
      TaskKey waiter, Gathering gathering, List<TaskKey> members, Function<Watch, Errand> errand) {
    if (context.host().erased(waiter)) {
      return;
    }
    TaskKey key = Notes.tally(waiter, gathering.number());
    Tally tally = gathering.repeated() ? tally(context, key) : null;
    if (tally != null) {
      tally.reopen(gathering.round());
    } else {
      tally = new Tally(members.size(), gathering.round());
      for (int from = 0; from < members.size(); from += Tally.ROLL_PAGE) {
        ByteWriter page =
            new ByteWriter()
                .list(
                    members.subList(from, Math.min(members.size(), from + Tally.ROLL_PAGE)),
                    (member, out) -> out.text(member.orderingKey()).text(member.id()));
        context
            .memory()
            .create(
                Notes.of(
                    Notes.roll(waiter, gathering.number(), from / Tally.ROLL_PAGE),
                    page.toBytes()));
      }
    }
    context.memory().create(Notes.of(key, tally.bytes()));
    for (int index = tally.nextOpen(0); index < members.size(); index = tally.nextOpen(index + 1)) {
      flows.post.owe(errand.apply(gathering.watch(waiter, index)));
    }
    if (tally.complete()) {
      flows.post.owe(reminder(waiter, gathering));
    }
  }

  /** Has a wait looked at again that no report will come for. No member has its index. */
  static Errand reminder(TaskKey waiter, Gathering gathering) {
    return new Errand.Report(gathering.watch(waiter, gathering.size()), "", Ending.LOST);
  }

  /** Records a member's first end, and ends the wait if that was its cause. */
  Step hear(Errand.Report report) {
    Watch watch = report.watch();
    TaskKey key = Notes.tally(watch.waiter(), watch.gathering());
    TaskKey input = Notes.input(watch.waiter(), watch.gathering(), watch.index());
    if (!context.has(key)) {
      context.loader().hasOrReadsAhead(input);
      context.loader().hasOrReadsAhead(watch.waiter());
      return Step.AGAIN;
    }
    Tally tally = tally(context, key);
    if (tally != null && !tally.takes(watch)) {
      return Step.DONE;
    } else if (tally != null && watch.index() < tally.size() && !tally.hasEnded(watch.index())) {
      if (!context.has(input)) {
        return Step.AGAIN;
      }
      tally.end(watch.index(), report.ending().succeeded());
      context.memory().apply(Notes.of(input, report.ending().write(new ByteWriter()).toBytes()));
      context.memory().apply(Notes.of(key, tally.bytes()));
    }
    return tally == null || tally.complete() || tally.hasFailed(watch.index())
        ? conclude(report, tally)
        : Step.DONE;
  }

  private Step conclude(Errand.Report report, @Nullable Tally tally) {
    if (!context.has(report.task())) {
      return Step.AGAIN;
    }
    Task task = context.memory().task(report.task());
    Gathering awaited = task == null ? null : task.flowOrNone().awaited();
    if (task == null || awaited == null || awaited.round() != report.watch().round()) {
      return Step.DONE;
    }
    Suspensions suspensions = context.suspensions();
    if (tally == null) {
      context
          .host()
          .damaged(
              "the record of what task "
                  + Names.quote(task.key().id())
                  + " of tenant "
                  + task.key().tenant()
                  + " waits for is lost");
      return flows.put(
          Event.DEAD,
          suspensions.giveUp(
              task, State.DEAD, "the record of the tasks that it waited for is lost"));
    } else if (!awaited.ofChildren() && tally.hasFailed(report.watch().index())) {
      String how =
          report.ending().succeeded()
              ? "did not succeed"
              : "ended as " + Status.valueOf(report.ending().state().name()).label();
      // The id is given whole, so that a program can find it.
      return flows.put(
          Event.CANCELLED,
          suspensions.giveUp(
              task, State.CANCELLED, "its dependency \"" + report.id() + "\" " + how));
    } else if (!tally.complete()) {
      return Step.DONE;
    } else if (awaited.ofChildren()) {
      return flows.put(
          Event.RESUMED,
          suspensions.resume(
              task,
              FlowJson.byTasks(tally.succeeded(), tally.failed()),
              tally.failed() == 0,
              "its children have ended"));
    }
    // If a dependency has failed, the report of that is still to be concluded.
    return tally.failed() > 0 ? Step.DONE : flows.put(Event.RESUMED, suspensions.release(task));
  }

  /**
   * Closes the gatherings that a task has dropped.
   *
   * @param left the one that it waited for until now, if it does no longer
   */
  void leave(TaskKey task, FlowState before, FlowState after, @Nullable Gathering left) {
    if (left == null && before.gatherings().equals(after.gatherings())) {
      return;
    }
    Map<Long, Gathering> kept =
        after.gatherings().stream().collect(Collectors.toMap(Gathering::number, one -> one));
    for (Gathering old : before.gatherings()) {
      Gathering now = kept.get(old.number());
      if (old.size() > 0 && (now == null || (old.equals(left) && !now.fulfilled()))) {
        flows.post.owe(Errand.Close.of(task, old, now == null));
      }
    }
  }

  /** Has a final task's notes deleted when the task itself expires. */
  void forgetWith(Task task) {
    if (task.flow() != null && !task.flow().gatherings().isEmpty()) {
      flows.post.postdate(
          task.flow().gatherings().stream()
              .map(one -> Errand.Close.of(task.key(), one, true))
              .toList(),
          keptUntilMs(task));
    }
  }

  /** Does one page of the roll, and owes the rest. */
  Step close(Errand.Close close) {
    TaskKey key = Notes.tally(close.task(), close.gathering());
    if (!context.has(key)) {
      return Step.AGAIN;
    }
    Tally tally = tally(context, key);
    if (tally == null || (!close.forget() && tally.round() != close.round())) {
      return Step.DONE;
    }
    if (close.forget() && !tally.closed()) {
      if (!context.has(close.task())) {
        return Step.AGAIN;
      } else if (stillNeeded(close)) {
        return Step.DONE;
      }
      tally.close();
      context.memory().apply(Notes.of(key, tally.bytes()));
    }
    int first = tally.nextOpen(close.page() * Tally.ROLL_PAGE);
    if (first == tally.size()) {
      if (close.forget()) {
        flows.post.owe(new Errand.Erase(close.task(), close.gathering()));
      }
      return Step.DONE;
    }
    int page = first / Tally.ROLL_PAGE;
    TaskKey roll = Notes.roll(close.task(), close.gathering(), page);
    if (!context.has(roll)) {
      return Step.AGAIN;
    }
    int index = page * Tally.ROLL_PAGE;
    for (TaskKey member : page(context, roll)) {
      if (!tally.hasEnded(index)) {
        flows.post.owe(
            new Errand.Drop(
                member,
                new Watch(close.task(), close.gathering(), tally.round(), index),
                close.children()));
      }
      index++;
    }
    flows.post.owe(close.from(page + 1));
    return Step.DONE;
  }

  /** A task that has been retried since will ask again at its next end. */
  private boolean stillNeeded(Errand.Close close) {
    Task task = context.memory().task(close.task());
    if (task == null
        || task.flowOrNone().gatherings().stream()
            .noneMatch(one -> one.number() == close.gathering())) {
      return false;
    }
    boolean kept = !task.open() && keptUntilMs(task) > context.nowMs();
    if (kept) {
      flows.post.postdate(List.of(close), keptUntilMs(task));
    }
    return kept || task.open();
  }

  /** Deletes from the last member down. The tally says how far that has come, and goes last. */
  Step erase(Errand.Erase erase) {
    TaskKey key = Notes.tally(erase.task(), erase.gathering());
    if (!context.has(key)) {
      return Step.AGAIN;
    }
    Tally tally = tally(context, key);
    int size = tally == null ? 0 : tally.size();
    int left = size;
    while (left > 0 && !context.crowded() && erased(erase, left - 1)) {
      left--;
    }
    if (tally == null || left == 0) {
      context.memory().strike(key);
      return Step.DONE;
    }
    for (int index = left - 1;
        index >= Math.max(0, left - ERASE_AHEAD) && !context.crowded();
        index--) {
      context.loader().hasOrReadsAhead(Notes.input(erase.task(), erase.gathering(), index));
    }
    if (left < size) {
      tally.shrinkTo(left);
      context.memory().apply(Notes.of(key, tally.bytes()));
    }
    return Step.AGAIN;
  }

  private boolean erased(Errand.Erase erase, int index) {
    TaskKey input = Notes.input(erase.task(), erase.gathering(), index);
    List<TaskKey> notes =
        index % Tally.ROLL_PAGE == 0
            ? List.of(input, Notes.roll(erase.task(), erase.gathering(), index / Tally.ROLL_PAGE))
            : List.of(input);
    boolean loaded = notes.stream().allMatch(context::has);
    if (loaded) {
      notes.forEach(context.memory()::strike);
    }
    return loaded;
  }

  private long keptUntilMs(Task task) {
    return task.endedAtMs() + context.layout().keepMs(task.state());
  }
}
