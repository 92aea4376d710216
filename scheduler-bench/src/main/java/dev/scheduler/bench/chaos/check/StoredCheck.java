package dev.scheduler.bench.chaos.check;

import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.List;
import java.util.Set;

/** Checks a task's stored state against what had been sent and confirmed before it was read. */
record StoredCheck(
    TaskHistory task,
    Stored stored,
    History history,
    Allowances allowances,
    List<Violation> found) {
  private static final Set<String> ENDS_OF_AN_ATTEMPT =
      Set.of("succeeded", "failed", "fatal", "released", "timed-out", "lost");

  void run(boolean finished) {
    if (finished) {
      task.records().forEach(this::lossReported);
    }
    if (stored.is(Stored.ABSENT)) {
      // A call waits for the records before it, but not for a schedule that is late.
      boolean mayBeLate =
          !finished
              && task.records().stream().anyMatch(sent -> sent.route() == Sent.Route.SCHEDULE);
      if (!mayBeLate
          && (owed(Purpose.ORIGINAL) || owed(Purpose.DUPLICATE) || owed(Purpose.REPLACE))) {
        report("G1", "was acknowledged, and is not stored");
      } else if (task.firstStart() < stored.asked()) {
        report("G1", "has run, and is not stored");
      }
      return;
    }
    keptItsRecords();
    keptItsEnd();
    oneAttemptAtATime();
    if (stored.entries("started").stream().anyMatch(start -> start.at() < task.plan().runAt())) {
      report("G2", "started early by the clock of its instance");
    }
    if (finished) {
      ended();
    }
  }

  /** Whether the reading must show the effect of a record. */
  private boolean owed(Purpose purpose) {
    return history.binding(task, purpose)
        && task.sent(purpose).filter(sent -> sent.acknowledged() < stored.asked()).isPresent();
  }

  private void lossReported(Sent sent) {
    boolean lost =
        switch (sent.purpose()) {
          case ORIGINAL -> stored.is(Stored.ABSENT) || stored.payload().equals("DUPLICATE");
          case REPLACE -> !stored.payload().equals("REPLACE");
          // These two may rightly leave no trace, so their loss cannot be seen.
          case DUPLICATE, CANCEL -> false;
        };
    if (lost && sent.acknowledged() != History.NEVER && !allowances.lossAccountedFor(task, sent)) {
      report("G1", "lost a record with Kafka's tail, and no rejection says records-lost");
    }
  }

  private void keptItsRecords() {
    if (owed(Purpose.REPLACE) && !stored.open() && !stored.payload().equals("REPLACE")) {
      report("G1", "ended without the version that replaced it");
    }
    if (owed(Purpose.CANCEL) && stored.open() && !stored.is("running")) {
      report("G1", "still waits, although its cancel record was acknowledged");
    }
    if (owed(Purpose.ORIGINAL) && stored.payload().equals("DUPLICATE")) {
      report("G6", "is stored with the payload of its duplicate");
    } else if (owed(Purpose.ORIGINAL)
        && owed(Purpose.DUPLICATE)
        && stored.entries("duplicate").isEmpty()) {
      report("G6", "has no note of its duplicate in its history");
    }
    boolean rightEnd = stored.is("succeeded") || (stored.is("cancelled") && task.mayBeCancelled());
    if (!stored.open() && !rightEnd) {
      report("G1", "is " + stored.state() + ", which nobody asked for");
    }
  }

  private void keptItsEnd() {
    Cancel cancel = task.cancel();
    if (cancel != null
        && cancel.status() == 200
        && cancel.answered() < stored.asked()
        && !stored.is("cancelled")) {
      report("G4", "is " + stored.state() + ", although its cancel was answered 200");
    }
    for (Run run : task.runs()) {
      boolean storedAsResult = stored.is("succeeded") && stored.result().equals(run.name());
      boolean superseded = task.mayBeReplaced() && run.version() != Purpose.REPLACE;
      if (run.done() && run.answered() < stored.asked() && !superseded && !storedAsResult) {
        report("G4", "is not stored with the result that was accepted");
      } else if (storedAsResult && run.answer() == Run.Answer.STALE) {
        report("G3", "is stored with a result that was answered stale");
      }
    }
  }

  private void oneAttemptAtATime() {
    boolean live = false;
    for (Stored.Entry entry : stored.history()) {
      if (entry.event().equals("started")) {
        if (live) {
          report("G3", "has two starts in its history with no end between them");
        }
        live = true;
      } else if (ENDS_OF_AN_ATTEMPT.contains(entry.event())) {
        live = false;
      }
    }
  }

  private void ended() {
    if (task.plan().parked() || task.records().isEmpty()) {
      return;
    }
    if (stored.open()) {
      report("G1", "is still " + stored.state() + " at the end");
    } else if (stored.is("succeeded")
        && task.runs().stream()
            .noneMatch(
                run ->
                    run.outcome() == Run.Outcome.SUCCEEDED && run.name().equals(stored.result()))) {
      report("G4", "is stored with a result that no run gave");
    }
  }

  private void report(String guarantee, String what) {
    found.add(new Violation(guarantee, task.id() + " " + what, stored.asked(), List.of(task)));
  }
}
