package dev.scheduler.core.partition.flow;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.record.FlowJson;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.query.FlowCall;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Puts the rules of flows together, and owes what follows from each change of a task. */
public final class Flows {
  public final Post post;
  public final Waits waits;
  public final WaitAudit audit;
  public final EndCallers callers;
  final FlowContext context;
  final Gatherings gatherings;
  private final Watches watches;

  public Flows(FlowContext context) {
    this.context = context;
    post = new Post(context);
    gatherings = new Gatherings(this);
    watches = new Watches(this);
    waits = new Waits(this);
    audit = new WaitAudit(context, post);
    callers = new EndCallers(context.journal());
  }

  /** Stores the new state of a loaded task, with all that it causes, in one commit. */
  public Step put(Event event, Task task) {
    if (context.host().erased(task.key())) {
      return context.host().store(event, task);
    }
    Task old = context.memory().task(task.key());
    boolean ends = !task.open() && (old == null || old.open() || old.serial() != task.serial());
    FlowState before = old == null ? FlowState.NONE : old.flowOrNone();
    FlowState after = task.flowOrNone();
    Gathering left = before.awaited();
    Gathering awaited = after.awaited();
    boolean goesOn = left != null && awaited != null && left.round() == awaited.round();
    if (awaited != null && !goesOn && !gatherings.canOpen(task.key(), awaited)) {
      return Step.AGAIN;
    }
    Task stored =
        ends && !after.watchers().isEmpty() ? task.with(after.withWatchers(List.of())) : task;
    if (!context.host().store(event, stored).done()) {
      return Step.AGAIN;
    }
    if (!before.gatherings().isEmpty()) {
      gatherings.leave(task.key(), before, after, goesOn ? null : left);
    }
    if (awaited != null && !goesOn && !awaited.ofChildren()) {
      List<TaskKey> dependencies = task.spec().after();
      gatherings.open(
          task.key(),
          awaited,
          dependencies,
          watch -> new Errand.Observe(dependencies.get(watch.index()), watch, false));
    }
    if (ends) {
      watches.report(task);
      gatherings.forgetWith(task);
      announce(task);
      callers.ended(stored);
    }
    return Step.DONE;
  }

  /** The flow of a loaded identity. If that has no task, it has what came before one. */
  public FlowState awaiting(TaskKey key) {
    Task stored = context.memory().get(key);
    return stored == null ? FlowState.NONE : stored.flowOrNone();
  }

  public List<Errand> open(List<Bytes> letters) {
    return post.open(letters, Errand::read);
  }

  /** Does an errand. It may have done a part when it answers that it must be run again. */
  public Step run(Errand errand) {
    if (context.host().erased(errand.task())) {
      return Step.DONE.thenDo(context.host()::dropped);
    } else if (errand instanceof Errand.Report report) {
      return gatherings.hear(report);
    } else if (errand instanceof Errand.Close close) {
      return gatherings.close(close);
    } else if (errand instanceof Errand.Erase erase) {
      return gatherings.erase(erase);
    } else if (errand instanceof Errand.Tell tell) {
      return watches.tell(tell);
    } else if (!context.has(errand.task())) {
      return Step.AGAIN;
    } else if (errand instanceof Errand.Make make) {
      return watches.make(make);
    } else if (errand instanceof Errand.Observe observe) {
      return watches.observe(observe);
    } else if (errand instanceof Errand.Drop drop) {
      return watches.drop(drop);
    }
    Errand.Run run = (Errand.Run) errand;
    return context.memory().task(run.task()) != null
        ? Step.DONE
        : put(
            Event.SCHEDULED,
            context
                .lifecycle()
                .schedule(run.task(), run.spec(), awaiting(run.task()), ScheduleKey.BY_SCHEDULE));
  }

  /** What an errand is likely to need from the tables. */
  public static List<TaskKey> needs(Errand errand) {
    return errand instanceof Errand.Report report
        ? Gatherings.needs(report.watch())
        : List.of(errand.task());
  }

  /** A job that reads members of a wait, and passes them on. */
  public Supplier<Step> reading(FlowCall.Roll roll, Consumer<FlowCall.Members> reply) {
    return new RollReader(context, roll, reply)::run;
  }

  /** The Sweeper's work. */
  public void sweep() {
    callers.forgetGone();
    audit.run();
  }

  /** An audit may have put a letter back in its tray. */
  public void audited() {
    post.findTrays();
  }

  private void announce(Task task) {
    if (task.spec().notifies()) {
      String event = "p" + context.state().partition() + "-" + task.serial();
      post.announce(
          new Outgoing.Ended(
              task.key().routingKey(),
              FlowJson.outcome(event, task, true),
              FlowJson.outcome(event, task, false)));
    }
  }
}
