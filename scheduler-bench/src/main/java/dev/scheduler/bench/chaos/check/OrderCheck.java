package dev.scheduler.bench.chaos.check;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Checks G5. A task holds its key from its first attempt until it is final. The handler of a lost
 * attempt may run on after that, so only the moments at which an attempt was surely live count.
 */
record OrderCheck(History history, Allowances allowances, List<Violation> found) {
  /** A span in which a task surely held its key. */
  private record Hold(TaskHistory task, long from, long until) {}

  void run(List<TaskHistory> tasks) {
    tasks.stream()
        .filter(task -> task.plan().ordered() && !task.runs().isEmpty())
        .collect(Collectors.groupingBy(task -> task.plan().key()))
        .values()
        .forEach(this::checkLine);
  }

  private void checkLine(List<TaskHistory> tasks) {
    List<Hold> line =
        tasks.stream()
            .map(this::hold)
            .filter(hold -> hold.from() <= hold.until())
            .sorted(Comparator.comparingLong(Hold::from))
            .toList();
    for (int index = 1; index < line.size(); index++) {
      Hold before = line.get(index - 1);
      Hold hold = line.get(index);
      // The head of a parked line fails and pauses for a day, so it is never final.
      if (hold.from() < before.until() || before.task().plan().parked()) {
        report(hold, "started while %s held their key", before);
      }
    }
    // These are the tasks that went earlier and are not due before the one at hand.
    List<Hold> passers = new ArrayList<>();
    long[] earliestToCome = new long[line.size() + 1];
    earliestToCome[line.size()] = History.NEVER;
    for (int index = line.size() - 1; index >= 0; index--) {
      earliestToCome[index] = Math.min(earliestToCome[index + 1], runAt(line.get(index)));
    }
    for (int index = 0; index < line.size(); index++) {
      long earliest = earliestToCome[index];
      Hold hold = line.get(index);
      passers.removeIf(passer -> runAt(passer) < earliest);
      passers.stream()
          .filter(passer -> hadToGoFirst(hold.task(), passer.task()))
          .findFirst()
          .ifPresent(passer -> report(passer, "passed %s, which was stored and came first", hold));
      passers.add(hold);
    }
  }

  private static long runAt(Hold hold) {
    return hold.task().plan().runAt();
  }

  private Hold hold(TaskHistory task) {
    long until = Long.MIN_VALUE;
    for (Run run : task.runs()) {
      if (!allowances.mayBeBelated(run)) {
        until = Math.max(until, run.accepted() ? run.ended() : run.started());
      }
    }
    return new Hold(task, task.firstStart(), until);
  }

  /** Only stored tasks are in line, and Kafka's acknowledgement does not show that one was. */
  private boolean hadToGoFirst(TaskHistory task, TaskHistory other) {
    long lead = other.plan().runAt() - task.plan().runAt();
    return (lead >= 0 && arrivedBefore(task, other))
        || (lead > 0 && storedBeforeStart(task, other));
  }

  private boolean arrivedBefore(TaskHistory task, TaskHistory other) {
    if (!history.binding(task, Purpose.ORIGINAL) || !history.binding(other, Purpose.ORIGINAL)) {
      return false;
    }
    Sent sent = task.sent(Purpose.ORIGINAL).orElseThrow();
    return sent.arrivesBefore(other.sent(Purpose.ORIGINAL).orElseThrow());
  }

  private boolean storedBeforeStart(TaskHistory task, TaskHistory other) {
    Stored stored = task.stored();
    Stored otherStored = other.stored();
    if (stored == null || otherStored == null) {
      return false;
    }
    List<Stored.Entry> arrivals = stored.entries("scheduled");
    List<Stored.Entry> starts = otherStored.entries("started");
    long from = Math.min(sentAt(task), sentAt(other));
    return !arrivals.isEmpty()
        && !starts.isEmpty()
        && arrivals.get(0).at() < starts.get(0).at()
        && allowances.clocksAgreed(from, task.firstStart());
  }

  private static long sentAt(TaskHistory task) {
    return task.sent(Purpose.ORIGINAL).map(Sent::sent).orElse(0L);
  }

  private void report(Hold hold, String what, Hold other) {
    found.add(
        new Violation(
            "G5",
            hold.task().id() + " " + what.replace("%s", other.task().id()),
            Math.max(hold.from(), other.from()),
            List.of(hold.task(), other.task())));
  }
}
