package dev.scheduler.bench.worker;

import java.util.ArrayList;
import java.util.List;

/**
 * The end of a run, as its handlers saw it.
 *
 * @param ran how many different tasks of the run started
 * @param strangers starts of tasks that should have gone on waiting, or had a damaged payload
 */
public record Verdict(
    long ran,
    long accepted,
    long repeats,
    long early,
    long outOfOrder,
    long strangers,
    double p50Ms,
    double p99Ms,
    double worstMs) {

  /** What went wrong, if this many tasks should have run. */
  public List<String> faults(long expected) {
    List<String> faults = new ArrayList<>();
    if (ran != expected || accepted != expected) {
      faults.add("of " + expected + " tasks " + ran + " ran and " + accepted + " were accepted");
    }
    add(faults, repeats, "ran again");
    add(faults, early, "ran early");
    add(faults, outOfOrder, "ran out of order");
    add(faults, strangers, "ran that should not have");
    return faults;
  }

  private static void add(List<String> faults, long count, String what) {
    if (count > 0) {
      faults.add(count + " " + what);
    }
  }
}
