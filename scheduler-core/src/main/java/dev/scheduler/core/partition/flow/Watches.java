package dev.scheduler.core.partition.flow;

import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Watch;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.LaneKey;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The side of a task that is waited for: it is made, watched and dropped, and its end reported. */
final class Watches {
  /** A task holds so many watches itself. Each further one is a note. */
  private static final int OWN_WATCHERS = 32;

  private final Flows flows;
  private final FlowContext context;

  Watches(Flows flows) {
    this.flows = flows;
    context = flows.context;
  }

  /** Owes a report to all that wait for a task which has just ended. */
  void report(Task task) {
    FlowState flow = task.flow();
    if (flow != null) {
      if (flow.parent() != null) {
        report(flow.parent().watch(), task.key(), Ending.of(task));
      }
      flow.watchers().forEach(watch -> report(watch, task.key(), Ending.of(task)));
    }
    if (furtherWatchers(task.key()) != null) {
      flows.post.owe(new Errand.Tell(task.key(), task.serial(), Ending.of(task)));
    }
  }

  Step tell(Errand.Tell tell) {
    for (Lane lane = furtherWatchers(tell.task());
        lane != null;
        lane = furtherWatchers(tell.task())) {
      Task watcher = context.crowded() ? null : context.loader().first(lane);
      if (watcher == null) {
        return Step.AGAIN;
      } else if (watcher.serial() > tell.serial()) {
        break;
      }
      report(Notes.watch(watcher), tell.task(), tell.ending());
      context.memory().strike(watcher.key());
    }
    return Step.DONE;
  }

  Step make(Errand.Make make) {
    Parent parent = make.parent();
    Task old = context.memory().task(make.task());
    if (old == null) {
      // The parent's clock may be ahead of this one.
      TaskSpec spec =
          make.spec().immediate()
              ? make.spec().withRunAt(Math.min(make.spec().runAtMs(), context.nowMs()), true)
              : make.spec();
      return context.crowded()
          ? Step.AGAIN
          : flows.put(
              Event.SCHEDULED,
              context
                  .lifecycle()
                  .schedule(
                      make.task(),
                      spec,
                      flows.awaiting(make.task()).withParent(parent),
                      "by its parent"));
    }
    Parent madeBy = old.flowOrNone().parent();
    if (madeBy != null && madeBy.key().equals(parent.key())) {
      long round = madeBy.watch().round();
      if (madeBy.watch().equals(parent.watch()) || round > parent.watch().round()) {
        return Step.DONE;
      } else if (make.again() && round < parent.watch().round() && old.state() != State.SUCCEEDED) {
        return startOver(old.with(old.flowOrNone().withParent(parent)));
      }
    }
    return observe(new Errand.Observe(make.task(), parent.watch(), true));
  }

  /** A child of a wait that is repeated goes on if it can, and otherwise runs again. */
  private Step startOver(Task child) {
    if (!child.open()) {
      return flows.put(Event.RETRIED, context.lifecycle().retry(child, false));
    } else if (child.attempt() != null && child.attempt().cancelled()) {
      return flows.put(
          Event.REPLACED,
          context.lifecycle().replace(child, child.spec().withRunAt(context.nowMs(), true)));
    }
    context.memory().apply(child);
    return Step.DONE;
  }

  Step observe(Errand.Observe observe) {
    TaskKey key = observe.task();
    Watch watch = observe.watch();
    Task task = context.memory().task(key);
    if (task == null ? observe.child() : !task.open()) {
      report(watch, key, task == null ? Ending.LOST : Ending.of(task));
      return Step.DONE;
    }
    FlowState flow = flows.awaiting(key);
    if (flow.watchers().contains(watch)
        || (flow.parent() != null && flow.parent().watch().equals(watch))) {
      return Step.DONE;
    }
    if (flow.watchers().size() < OWN_WATCHERS && furtherWatchers(key) == null) {
      keep(
          key,
          flow.withWatchers(Stream.concat(flow.watchers().stream(), Stream.of(watch)).toList()));
      return Step.DONE;
    }
    TaskKey note = Notes.watcherKey(key, watch);
    if (!context.has(note)) {
      return Step.AGAIN;
    } else if (context.note(note) == null) {
      context.memory().apply(Notes.watcher(key, watch, context.clock().nextSerial()));
    }
    return Step.DONE;
  }

  Step drop(Errand.Drop drop) {
    TaskKey key = drop.task();
    Task task = context.memory().task(key);
    FlowState flow = flows.awaiting(key);
    Parent parent = flow.parent();
    if (task != null && parent != null && parent.watch().equals(drop.watch())) {
      // It is marked, so that a repeat does not cancel it again after a retry by hand.
      return parent.dropped() || !task.open()
          ? Step.DONE
          : context
              .host()
              .cancel(
                  task.with(flow.withParent(new Parent(parent.watch(), parent.above(), true))),
                  "its parent no longer waits for it");
    } else if (flow.watchers().contains(drop.watch())) {
      keep(
          key,
          flow.withWatchers(
              flow.watchers().stream().filter(watch -> !watch.equals(drop.watch())).toList()));
    } else if (furtherWatchers(key) != null) {
      TaskKey note = Notes.watcherKey(key, drop.watch());
      if (!context.has(note)) {
        return Step.AGAIN;
      }
      context.memory().strike(note);
    }
    return Step.DONE;
  }

  /** Changes only who watches a loaded identity, whether or not it has a task. */
  private void keep(TaskKey key, FlowState flow) {
    Task task = context.memory().task(key);
    context
        .memory()
        .apply(
            task != null
                ? task.with(flow)
                : Task.absent(key, context.clock().nextSerial(), flow.none() ? null : flow));
  }

  private void report(Watch watch, TaskKey task, Ending ending) {
    flows.post.owe(new Errand.Report(watch, ending.succeeded() ? "" : task.id(), ending));
  }

  private @Nullable Lane furtherWatchers(TaskKey key) {
    Lane lane = context.memory().lane(new LaneKey.Watchers(key));
    return lane == null || lane.count() == 0 ? null : lane;
  }
}
