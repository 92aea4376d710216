package dev.scheduler.bench.chaos.check;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Runs all the checks over a history. */
public final class Checker {
  private Checker() {}

  /** What must hold at every moment, so it may be asked while the run goes on. */
  public static List<Violation> checkSoFar(History history) {
    return check(history, false);
  }

  /** Also what must hold in the end: all tasks have had their time, and have been read back. */
  public static List<Violation> checkFinished(History history) {
    return check(history, true);
  }

  private static List<Violation> check(History history, boolean finished) {
    List<TaskHistory> tasks = List.copyOf(history.tasks());
    List<Violation> found = new ArrayList<>();
    Allowances allowances = new Allowances(history);
    for (TaskHistory task : tasks) {
      new RunCheck(task, history, allowances, found).run(finished);
      if (task.stored() != null) {
        new StoredCheck(task, task.stored(), history, allowances, found).run(finished);
      }
    }
    new OrderCheck(history, allowances, found).run(tasks);
    new BlockingCheck(history, found).run(tasks);
    found.sort(Comparator.comparing(Violation::guarantee).thenComparingLong(Violation::at));
    return found;
  }
}
