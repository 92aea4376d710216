package dev.scheduler.bench.chaos.history;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Gathers what the load, the workers and the faults report. Safe for many threads. */
public final class History {
  /** The time of something that has not happened. */
  public static final long NEVER = Long.MAX_VALUE;

  public static final long SECOND = 1_000_000;

  public final List<Strike> strikes = new CopyOnWriteArrayList<>();
  public final List<Cut> cuts = new CopyOnWriteArrayList<>();
  public final List<Rejection> rejections = new CopyOnWriteArrayList<>();

  private final Map<String, TaskHistory> tasks = new ConcurrentHashMap<>();

  public void plan(Plan plan) {
    tasks.put(plan.id(), TaskHistory.of(plan));
  }

  /** Changes what is known of a task. One that was never planned is a schedule's run. */
  public void update(String id, UnaryOperator<TaskHistory> change) {
    tasks.compute(
        id, (key, old) -> change.apply(old != null ? old : TaskHistory.of(Plan.ofScheduleRun(id))));
  }

  public Optional<TaskHistory> task(String id) {
    return Optional.ofNullable(tasks.get(id));
  }

  public Collection<TaskHistory> tasks() {
    return tasks.values();
  }

  /** Whether a record must take effect: it was acknowledged, and no copy of it was cut. */
  public boolean binding(TaskHistory task, Sent.Purpose purpose) {
    return task.sent(purpose).filter(sent -> sent.acknowledged() != NEVER).isPresent()
        && cuts.stream().noneMatch(cut -> cut.took(task.id(), purpose));
  }

  /** The tasks that must start when they are due, and that nothing calls off or moves. */
  public Stream<TaskHistory> awaited() {
    return tasks.values().stream()
        .filter(task -> !task.plan().parked() && !task.mayBeCancelled() && !task.mayBeReplaced())
        .filter(task -> task.acknowledged() != NEVER)
        .filter(task -> !task.runs().isEmpty() || binding(task, Sent.Purpose.ORIGINAL));
  }

  public Stream<Strike> strikes(Strike.Effect effect) {
    return strikes.stream().filter(strike -> strike.effect() == effect);
  }
}
