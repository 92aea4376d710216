package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.record.FlowJson;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Wait;
import dev.scheduler.core.model.task.Watch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges each durable step of the tasks of flows by G9. */
final class FlowModel {
  /** The events that must reach the topic of outcomes. */
  final Set<Bytes> announced = new LinkedHashSet<>();

  private final Timeline timeline;
  private final Model model;
  private final Map<TaskKey, List<Ending>> endings = new HashMap<>();

  /** By each accepted wait for children, as the watch of its first: its size, and those made. */
  private final Map<Watch, Integer> sizes = new LinkedHashMap<>();

  private final Map<Watch, Map<Integer, TaskKey>> made = new HashMap<>();

  FlowModel(Timeline timeline, Model model) {
    this.timeline = timeline;
    this.model = model;
  }

  List<Ending> endings(TaskKey key) {
    return endings.getOrDefault(key, List.of());
  }

  void checkAllMade() {
    sizes.forEach(
        (wait, size) ->
            timeline.check(
                made.getOrDefault(wait, Map.of()).size() == size,
                "G9: %s has only %s",
                wait,
                made.get(wait)));
  }

  /** What is wrong with a step, or null. */
  @Nullable String fault(History.Step step, Transition transition) {
    Task old = transition.old();
    Task task = step.task();
    String fault =
        switch (step.event()) {
          case SCHEDULED -> old != null ? "G9: it is made twice" : byParent(task);
          case STARTED -> model.hasItsKey(task) ? transition.byStart() : "G5: it is not its turn";
          case SUCCEEDED, FAILED, FATAL, RELEASED, TIMED_OUT, LOST -> transition.byEnd();
          case SUSPENDED, PROGRESSED -> old.attempt() == null ? "G3: it has no live attempt" : null;
          case RESUMED -> byCause(old, task, step.clockMs());
          case CANCELLED, CANCEL_REQUESTED ->
              mayBeCancelled(old, task) ? null : "nobody cancelled it";
          case RETRIED ->
              model.retryAsked.contains(task.key()) || task.flowOrNone().parent() != null
                  ? null
                  : "G4: nobody retried it";
          case RETIMED -> transition.byRetime();
          case DUPLICATE, REPLACED, SIGNALLED -> null;
          case EXPIRED, DEAD -> "nothing here expires or is damaged";
        };
    boolean mayLoseSteps = old == null || step.event() == Event.RETRIED || transition.newVersion();
    if (!mayLoseSteps
        && !task.flowOrNone().steps().entrySet().containsAll(old.flowOrNone().steps().entrySet())) {
      return "G9: a stored step is undone";
    }
    note(step, old);
    return fault;
  }

  private void note(History.Step step, @Nullable Task old) {
    Task task = step.task();
    Gathering awaited = task.flowOrNone().awaited();
    if (awaited != null && awaited.ofChildren()) {
      sizes.put(name(task.key(), awaited.number()), awaited.size());
    }
    if (!task.open() && (old == null || old.serial() != task.serial())) {
      endings.computeIfAbsent(task.key(), first -> new ArrayList<>()).add(Ending.of(task));
      if (task.spec().notifies()) {
        announced.add(FlowJson.outcome("p" + step.partition() + "-" + task.serial(), task, true));
      }
    }
  }

  private @Nullable String byParent(Task task) {
    Parent parent = task.flowOrNone().parent();
    if (parent == null) {
      return null;
    }
    Watch wait = name(parent.key(), parent.watch().gathering());
    TaskKey twin =
        made.computeIfAbsent(wait, first -> new HashMap<>())
            .put(parent.watch().index(), task.key());
    return !sizes.containsKey(wait)
        ? "rule 1: its parent's wait is not durable"
        : twin == null ? null : "G9: it is a second " + twin;
  }

  private @Nullable String byCause(Task old, Task task, long clockMs) {
    Wait wait = old.waiting();
    if (wait == null) {
      return "G9: its wait ends twice";
    } else if (wait.forDependencies()) {
      return old.spec().after().stream()
              .allMatch(key -> endings(key).stream().anyMatch(Ending::succeeded))
          ? null
          : "a dependency has not succeeded";
    } else if (task.flowOrNone().steps().get(wait.step()).equals(FlowJson.BY_TIME)) {
      return wait.untilMs() != null && wait.untilMs() <= clockMs
          ? null
          : "G2: its time has not come";
    }
    Gathering gathering = old.flowOrNone().awaited();
    Collection<TaskKey> children =
        made.getOrDefault(name(task.key(), gathering.number()), Map.of()).values();
    return children.stream().filter(child -> !endings(child).isEmpty()).count() == gathering.size()
        ? null
        : "a child has not ended";
  }

  private boolean mayBeCancelled(Task old, Task task) {
    Parent parent = task.flowOrNone().parent();
    Gathering awaited = parent == null ? null : model.get(parent.key()).flowOrNone().awaited();
    return model.cancelAsked.contains(task.key())
        || (parent != null && (awaited == null || awaited.round() != parent.watch().round()))
        || old.spec().after().stream()
            .anyMatch(key -> endings(key).stream().anyMatch(ending -> !ending.succeeded()));
  }

  private static Watch name(TaskKey waiter, long gathering) {
    return new Watch(waiter, gathering, 0, 0);
  }
}
