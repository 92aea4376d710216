package dev.scheduler.core.partition.flow;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Children;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.FlowJson;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Wait;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.task.QueueKey;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores what handlers report, begins their waits, and ends those by a signal or a time. */
public final class Waits {
  private final Flows flows;
  private final FlowContext context;

  Waits(Flows flows) {
    this.flows = flows;
    context = flows.context;
  }

  /** Takes a result for the live attempt of a loaded task. */
  public Step hear(Task running, Outcome outcome, News news) {
    // Whoever passed it on has seen the stored format rise.
    context.state().format().raiseTo(2);
    FlowState flow = running.flowOrNone().storing(news.steps(), news.progress());
    News.Request request = news.request();
    boolean begins = request != null && !flow.steps().containsKey(request.step());
    List<Child> children =
        request != null && begins && request.children() != null ? request.children() : List.of();
    List<TaskKey> keys =
        request == null ? List.of() : Children.keys(running, request.step(), children);
    String fault = news.fault();
    if (fault == null && (begins || flow.steps().size() > running.flowOrNone().steps().size())) {
      fault = excess("steps", flow.steps(), begins ? 1 : 0);
    }
    if (fault == null && !children.isEmpty()) {
      fault = childrenFault(running, keys, children);
    }
    if (fault != null) {
      // After a report of progress the handler runs on, so its worker must be told to stop it.
      Outcome fatal =
          new Outcome(
              Event.FATAL,
              outcome.event() != Event.PROGRESSED,
              null,
              "invalid result: " + fault,
              null);
      return flows.put(Event.FATAL, context.lifecycle().end(running, fatal));
    }
    if (outcome.event() == Event.PROGRESSED) {
      return flow.equals(running.flowOrNone())
          ? Step.DONE
          : flows.put(Event.PROGRESSED, running.with(flow));
    }
    Task ended = context.lifecycle().end(running.with(flow), outcome);
    // A cancel or a replace that has come meanwhile takes the place of the wait.
    return request == null || running.next() != null || !ended.open()
        ? flows.put(outcome.event(), ended)
        : suspend(ended, request.begun(context.nowMs()), keys, children);
  }

  /** Why a loaded identity cannot keep this signal, or null. */
  public @Nullable String refusal(TaskKey key, String name, Bytes payload) {
    FlowState flow = flows.awaiting(key);
    return flow.signals().containsKey(name)
        ? null
        : excess("signals", flow.signalled(name, payload).signals(), 0);
  }

  /** Keeps a signal for a loaded identity, unless it has one of that name. */
  public Step signal(TaskKey key, String name, Bytes payload) {
    Task task = context.memory().task(key);
    FlowState flow = flows.awaiting(key);
    if (task == null) {
      context
          .memory()
          .apply(Task.absent(key, context.clock().nextSerial(), flow.signalled(name, payload)));
      return Step.DONE;
    } else if (flow.signals().containsKey(name)) {
      return task.spec().known()
          ? flows.put(Event.DUPLICATE, context.lifecycle().duplicate(task, "of the signal " + name))
          : Step.DONE;
    }
    return flows.put(
        Event.SIGNALLED, unlessSignalled(context.suspensions().signal(task, name, payload)));
  }

  /** Ends the wait of a loaded task, whose time has come. */
  public Step lapse(Task task) {
    return flows.put(
        Event.RESUMED,
        context.suspensions().resume(task, FlowJson.BY_TIME, false, "its time has come"));
  }

  private Step suspend(Task ended, Wait wait, List<TaskKey> keys, List<Child> children) {
    Task task = unlessSignalled(context.suspensions().suspend(ended, wait, keys));
    Gathering gathering = task.flowOrNone().awaited();
    if (gathering == null) {
      return flows.put(Event.SUSPENDED, task);
    } else if (keys.isEmpty()) {
      return flows.put(
          Event.SUSPENDED,
          context.suspensions().resume(task, FlowJson.byTasks(0, 0), true, "it has no children"));
    }
    boolean again = ended.flowOrNone().gathering(wait.step()) != null;
    List<TaskKey> above = ended.flowOrNone().ancestors();
    return flows
        .put(Event.SUSPENDED, task)
        .thenDo(
            () ->
                flows.gatherings.open(
                    task.key(),
                    gathering,
                    keys,
                    watch ->
                        new Errand.Make(
                            keys.get(watch.index()),
                            children.get(watch.index()).spec(task.spec(), wait.sinceMs()),
                            new Parent(watch, above, false),
                            again)));
  }

  /** Ends a task's wait with the earliest of the signals that it names, if it has any. */
  private Task unlessSignalled(Task task) {
    Wait wait = task.waiting();
    if (wait != null && !wait.signals().isEmpty()) {
      Set<String> named = Set.copyOf(wait.signals());
      for (Map.Entry<String, Bytes> signal : task.flowOrNone().signals().entrySet()) {
        if (named.contains(signal.getKey())) {
          return context
              .suspensions()
              .resume(
                  task,
                  FlowJson.bySignal(signal.getKey(), signal.getValue()),
                  false,
                  "by the signal " + signal.getKey());
        }
      }
    }
    return task;
  }

  private @Nullable String childrenFault(Task parent, List<TaskKey> keys, List<Child> children) {
    String fault = Children.fault(parent, keys, children);
    if (fault != null) {
      return fault;
    }
    Set<QueueKey> queues = new LinkedHashSet<>();
    for (Child child : children) {
      TaskSpec spec = child.spec(parent.spec(), 0);
      queues.add(new QueueKey(spec.pool(), parent.key().tenant(), spec.type(), 0));
    }
    return context.host().refusal(queues);
  }

  /** Why these are too many with so many more, or too large. Null if they are not. */
  private static @Nullable String excess(String what, Map<String, Bytes> values, int more) {
    long bytes = values.values().stream().mapToLong(Bytes::length).sum();
    if (values.size() + more > Limits.STEPS) {
      return "the task would have more than 1,000 " + what;
    }
    return bytes > Limits.ALL_STEPS_BYTES
        ? "the task's %s would have %s bytes, and the limit is 256 KiB".formatted(what, bytes)
        : null;
  }
}
