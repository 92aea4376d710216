package dev.scheduler.bench.chaos.check;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.List;

/**
 * Checks G8. While a backlog grows and nothing else is wrong, a due task must start unless its own
 * key is in use or the workers are full.
 */
public final class BlockingCheck {
  /** How many tasks of the default pool each worker runs at once. */
  public static final int SLOTS_PER_WORKER = 100;

  /** Far above the usual lateness, so that a busy machine is not taken for a blocked queue. */
  private static final long LONGEST_WAIT = 5 * SECOND;

  private final History history;
  private final List<Violation> found;

  BlockingCheck(History history, List<Violation> found) {
    this.history = history;
    this.found = found;
  }

  void run(List<TaskHistory> tasks) {
    List<Strike> backlogs =
        history.strikes(Strike.Effect.BACKLOG).filter(span -> span.to() != History.NEVER).toList();
    history
        .awaited()
        .filter(task -> task.plan().pool().equals(Plan.DEFAULT))
        .filter(task -> task.firstStart() - task.due() > LONGEST_WAIT)
        .filter(task -> backlogs.stream().anyMatch(span -> waitedWithin(task, span)))
        .filter(task -> !lost(task) && !keyInUse(task, tasks) && slotsFree(task, tasks))
        .forEach(
            task ->
                found.add(
                    new Violation(
                        "G8",
                        "%s waited over %d s beside a backlog, with slots free"
                            .formatted(task.id(), LONGEST_WAIT / SECOND),
                        task.due() + LONGEST_WAIT,
                        List.of(task))));
  }

  private static boolean waitedWithin(TaskHistory task, Strike span) {
    return task.due() >= span.from() && task.due() + LONGEST_WAIT <= span.to();
  }

  /** A task that was never stored breaks G1 instead. */
  private static boolean lost(TaskHistory task) {
    return task.stored() != null && task.stored().history().isEmpty();
  }

  /**
   * Whether a task of its key had started by the end of the wait, and was open at its beginning.
   */
  private static boolean keyInUse(TaskHistory task, List<TaskHistory> tasks) {
    return task.plan().ordered()
        && tasks.stream()
            .filter(other -> other.plan().key().equals(task.plan().key()))
            .filter(other -> other.firstStart() <= task.due() + LONGEST_WAIT)
            .flatMap(other -> other.runs().stream())
            .anyMatch(
                run ->
                    run.started() > task.due() || (run.accepted() && run.answered() > task.due()));
  }

  private static boolean slotsFree(TaskHistory task, List<TaskHistory> tasks) {
    long at = task.due() + LONGEST_WAIT;
    long busy =
        tasks.stream()
            .flatMap(other -> other.runs().stream())
            .filter(run -> run.started() <= at && at < run.answered() && run.accepted())
            .count();
    return busy < SLOTS_PER_WORKER;
  }
}
