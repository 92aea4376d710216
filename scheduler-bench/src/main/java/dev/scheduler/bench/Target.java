package dev.scheduler.bench;

import dev.scheduler.bench.workload.Workload;
import java.util.Optional;

/** What our figure in a workload should be, and whether it is. */
record Target(String text, Optional<Boolean> met) {
  /**
   * Judges our figure.
   *
   * @param peer db-scheduler's figure in the same workload
   * @param ownEndToEnd our figure in {@code endToEnd}
   */
  static Target of(
      Workload workload, double ours, Optional<Double> peer, Optional<Double> ownEndToEnd) {
    return switch (workload) {
      case END_TO_END -> new Target("3x", peer.map(theirs -> ours >= 3 * theirs));
      case BACKLOG -> new Target("2x", peer.map(theirs -> ours >= 2 * theirs));
      case LATENESS -> new Target("at most 1x", peer.map(theirs -> ours <= theirs));
      case ORDERED -> new Target("1.5x", peer.map(theirs -> ours >= 1.5 * theirs));
      case FEW_SLOTS -> new Target("above 1x", peer.map(theirs -> ours > theirs));
      case LOADED -> share(80, ours, ownEndToEnd);
      case IDLE -> new Target("under 3%", Optional.of(ours < 3));
      case MANY_TENANTS -> share(50, ours, ownEndToEnd);
      case POOL_DECISIONS, HALF_RATE, DUE_NOW, WAITING, SCHEDULES ->
          new Target("", Optional.empty());
    };
  }

  private static Target share(int percent, double ours, Optional<Double> ownEndToEnd) {
    return new Target(
        percent
            + "% of endToEnd"
            + ownEndToEnd.map(own -> " (is " + (int) (100 * ours / own) + "%)").orElse(""),
        ownEndToEnd.map(own -> 100 * ours >= percent * own));
  }

  String describe() {
    return text + met.map(yes -> yes ? ": met" : ": missed").orElse("");
  }
}
