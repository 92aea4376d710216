package dev.scheduler.bench.chaos;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads a finished history for G1 to G7. No worker dies in a run, so no attempt may ever be given
 * up.
 */
final class Checker {
  private final History history;
  private final Map<String, List<History.Run>> runs;
  private final List<String> violations = new ArrayList<>();

  private Checker(History history) {
    this.history = history;
    runs =
        history.runs.stream()
            .sorted(Comparator.comparingLong(History.Run::started))
            .collect(Collectors.groupingBy(History.Run::id));
  }

  /** Each violation, starting with its guarantee. */
  static List<String> check(History history) {
    Checker checker = new Checker(history);
    List<History.Sent> tasks =
        history.sent.values().stream()
            .sorted(Comparator.comparingLong(History.Sent::runAt))
            .toList();
    tasks.forEach(checker::checkTask);
    tasks.stream()
        .filter(task -> !task.key().isEmpty())
        .collect(Collectors.groupingBy(History.Sent::key))
        .values()
        .forEach(checker::checkOrder);
    return checker.violations;
  }

  private void checkTask(History.Sent task) {
    String id = task.id();
    boolean cancelling = history.cancelAsked.contains(id);
    boolean done = false;
    long busyUntil = 0;
    Set<Integer> attempts = new HashSet<>();
    for (History.Run run : runsOf(task)) {
      require(run.started() >= task.runAt(), "G2: %s started before its time", id);
      require(
          !done,
          history.sentTwice.contains(id)
              ? "G6: %s ran again after it was sent twice"
              : "G4: %s ran again after its result was accepted",
          id);
      require(
          run.started() < history.cancelled.getOrDefault(id, Long.MAX_VALUE),
          "G4: %s ran after it was cancelled",
          id);
      require(
          run.accepted() || cancelling, "G7: an attempt of %s was given up on a live worker", id);
      if (run.accepted()) {
        require(
            done || (run.started() >= busyUntil && attempts.add(run.attempt())),
            "G3: %s had two live attempts",
            id);
        busyUntil = Math.max(busyUntil, run.ended());
        done |= run.succeeded();
      }
    }
    require(done || cancelling, "G1: %s never succeeded", id);
  }

  private void checkOrder(List<History.Sent> line) {
    long freeAt = 0;
    for (History.Sent task : line) {
      List<History.Run> own = runsOf(task);
      if (!own.isEmpty()) {
        require(
            own.get(0).started() >= freeAt,
            "G5: %s started before the one ahead of it had ended",
            task.id());
        freeAt = own.get(own.size() - 1).ended();
      }
    }
  }

  private List<History.Run> runsOf(History.Sent task) {
    return runs.getOrDefault(task.id(), List.of());
  }

  private void require(boolean holds, String violation, String id) {
    if (!holds) {
      violations.add(violation.replace("%s", id));
    }
  }
}
