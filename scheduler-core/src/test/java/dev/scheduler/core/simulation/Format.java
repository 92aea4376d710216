package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The keyspace's format, which some runs raise midway. Nothing newer may be written (rule 23). */
final class Format {
  private static final int LATEST_HEARING_MS = 8_000;

  /** The tables whose rows start with the version that they are written in. */
  private static final Set<Table> VERSIONED =
      Set.of(Table.LOG, Table.TASKS, Table.LARGE_TASKS, Table.FINGERPRINTS);

  private final Timeline timeline;
  private final long raisedAtMs;

  Format(Timeline timeline, Faults faults) {
    this.timeline = timeline;
    raisedAtMs = timeline.chance(0.25) ? timeline.nowMs() + 5_000 + timeline.upTo(35_000) : 0;
    if (!newestThroughout()) {
      // Format 1 has no fingerprints, does not say which forwards were acknowledged, and does not
      // store which times a clock has set. So it cannot recover from these exactly.
      faults.leaveOut(Kind.LOG_CUT, Kind.RETENTION, Kind.CLOCK_AHEAD, Kind.CLOCK_JUMP);
    }
  }

  boolean newestThroughout() {
    return raisedAtMs == 0;
  }

  /** How long until every owner that is not frozen has heard of the newest format. */
  long untilKnownMs() {
    return Math.max(0, raisedAtMs + LATEST_HEARING_MS + 1 - timeline.nowMs());
  }

  /** The gate of a new owner, which hears of a raise in its own time. */
  FormatGate gate(Consumer<Runnable> inbox) {
    long untilHeardMs = raisedAtMs + timeline.upTo(LATEST_HEARING_MS) - timeline.nowMs();
    FormatGate gate = new FormatGate(untilHeardMs > 0 ? 1 : FormatGate.NEWEST);
    if (untilHeardMs > 0) {
      timeline.after(untilHeardMs, () -> inbox.accept(() -> gate.raiseTo(FormatGate.NEWEST)));
    }
    return gate;
  }

  void written(Shelf shelf, List<Change> changes) {
    for (Change change : changes) {
      if (VERSIONED.contains(shelf.table()) && change instanceof Change.Put put) {
        written(put.value().array()[0], shelf);
      }
    }
  }

  void written(int version, Object what) {
    timeline.check(
        version == 1 || timeline.nowMs() >= raisedAtMs,
        "rule 23: %s is written in format %d",
        what,
        version);
  }
}
