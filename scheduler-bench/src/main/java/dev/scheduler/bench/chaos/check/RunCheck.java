package dev.scheduler.bench.chaos.check;

import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.List;

/** Checks what the workers and the callers saw of one task. */
record RunCheck(TaskHistory task, History history, Allowances allowances, List<Violation> found) {
  void run(boolean finished) {
    for (Run run : task.runs()) {
      notEarly(run, finished);
      notOfADuplicate(run);
      notGivenUp(run, finished);
      for (Run other : task.runs()) {
        if (run.accepted() && !other.name().equals(run.name())) {
          compare(run, other);
        }
      }
    }
    if (task.cancel() != null) {
      obeyed(task.cancel());
    }
  }

  /** G2 goes by the instance's clock, so the stored start decides once a clock has been ahead. */
  private void notEarly(Run run, boolean finished) {
    long runAt = task.plan().runAt();
    if (run.started() >= runAt) {
      return;
    }
    Stored stored = task.stored();
    boolean excused =
        allowances.clockWasAheadBy(run.started())
            && (!finished
                || stored == null
                || stored.asked() < run.started()
                || stored.entries("started").stream()
                    .anyMatch(start -> start.attempt() == run.attempt() && start.at() >= runAt));
    if (!excused) {
      report("G2", "started " + (runAt - run.started()) / 1_000 + " ms early", run.started());
    }
  }

  /** A duplicate is sent only after its original was acknowledged, and by the same route. */
  private void notOfADuplicate(Run run) {
    if (run.version() == Purpose.DUPLICATE
        && (history.binding(task, Purpose.ORIGINAL)
            || task.runs().stream().anyMatch(other -> other.version() == Purpose.ORIGINAL))) {
      report("G6", "ran with the payload of its duplicate", run.started());
    }
  }

  private void notGivenUp(Run run, boolean finished) {
    if (allowances.mayBeLost(run)) {
      return;
    }
    if (!task.mayBeCancelled()
        && (run.answer() == Run.Answer.STALE || run.outcome() == Run.Outcome.STOPPED)) {
      report("G7", "had an attempt given up on a live worker", run.ended());
    } else if (finished
        && run.answer() == Run.Answer.UNANSWERED
        && !allowances.killed(run.worker())
        && !task.records().isEmpty()) {
      report("G7", "has a run on a live worker whose result was never answered", run.started());
    }
  }

  /** An attempt whose result was accepted was live for all of its handler's time. */
  private void compare(Run accepted, Run other) {
    boolean sameVersion = other.version() == accepted.version();
    boolean mayBeOlder =
        allowances.mayBeBelated(other)
            && (sameVersion
                ? other.attempt() <= accepted.attempt()
                : accepted.version() == Purpose.REPLACE);
    if (other.started() < accepted.started() || mayBeOlder) {
      return;
    }
    if (other.started() < accepted.ended()) {
      report("G3", "started an attempt while another was live", other.started());
    } else if (sameVersion && accepted.done()) {
      if (task.sent(Purpose.DUPLICATE).filter(sent -> sent.sent() < other.started()).isPresent()
          && other.attempt() == 1) {
        report("G6", "ran again after it was sent twice", other.started());
      } else {
        report("G4", "ran again after its success was accepted", other.started());
      }
    } else if (sameVersion && other.attempt() <= accepted.attempt()) {
      report("G4", "repeated an attempt whose failure was accepted", other.started());
    } else if (!sameVersion && accepted.version() == Purpose.REPLACE) {
      report("G4", "ran its old version after the new one", other.started());
    }
  }

  private void obeyed(Cancel cancel) {
    if (cancel.status() == 404
        && !cancel.stale()
        && history.binding(task, Purpose.ORIGINAL)
        && task.acknowledged() < cancel.asked()) {
      report("G1", "was unknown to a cancel, after it was acknowledged", cancel.answered());
    }
    for (Run run : task.runs()) {
      boolean later = run.started() > cancel.answered() && !allowances.mayBeBelated(run);
      if (cancel.status() == 200 && (later || run.done())) {
        report(
            "G4",
            "ran although its cancel was answered 200",
            Math.max(run.started(), cancel.answered()));
      } else if (cancel.status() == 202 && run.attempt() > cancel.attempts()) {
        report("G4", "got a new attempt after its cancel was answered 202", run.started());
      }
    }
  }

  private void report(String guarantee, String what, long at) {
    found.add(new Violation(guarantee, task.id() + " " + what, at, List.of(task)));
  }
}
