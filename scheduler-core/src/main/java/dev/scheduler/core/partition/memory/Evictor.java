package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Keeps the saved part of memory within its budget, and holds on to what will run soonest. */
public final class Evictor {
  /** A task that is unused for this long, or not due for this long, is not worth its memory. */
  private static final long IDLE_MS = 30_000;

  private static final long TIDY_EVERY_MS = 10_000;

  private record Candidate(Slot slot, int coldness, long dueAtMs, long serial) {}

  private static final Comparator<Candidate> LEAST_USEFUL_FIRST =
      Comparator.comparingInt(Candidate::coldness)
          .thenComparingLong(Candidate::dueAtMs)
          .thenComparingLong(Candidate::serial)
          .reversed();

  private final Memory memory;
  private final Budget budget;
  private final PartitionClock clock;
  private long tidyAtSteadyMs;
  private long tidyAtBytes;

  public Evictor(Memory memory, Budget budget, PartitionClock clock) {
    this.memory = memory;
    this.budget = budget;
    this.clock = clock;
  }

  /** Asks for a tidy at the next chance, as after a checkpoint. */
  public void tidySoon() {
    tidyAtSteadyMs = 0;
  }

  public long nextTidySteadyMs() {
    return memory.bytes() == 0 ? Long.MAX_VALUE : tidyAtSteadyMs;
  }

  /**
   * Evicts, if it is time, anything saved that no job needed in this pass. No read may be in
   * flight.
   */
  public void run(long pass) {
    if (clock.steadyMs() < tidyAtSteadyMs && memory.savedBytes() <= tidyAtBytes) {
      return;
    }
    List<Slot> useless = new ArrayList<>();
    List<Slot> useful = new ArrayList<>();
    for (Slot slot : memory.slots.values()) {
      if (slot.saved() && slot.pass != pass) {
        (useless(slot) ? useless : useful).add(slot);
      }
    }
    useless.forEach(memory::evict);
    if (memory.savedBytes() > budget.keepBytes()) {
      Iterator<Candidate> candidates =
          useful.stream().map(this::candidate).sorted(LEAST_USEFUL_FIRST).iterator();
      while (candidates.hasNext() && memory.savedBytes() > budget.keepBytes()) {
        memory.evict(candidates.next().slot());
      }
    }
    boolean tight = memory.savedBytes() > budget.prefetchBytes();
    memory.evictLines(
        line ->
            line.windowEmpty()
                && line.pass != pass
                && !line.changedSinceCut
                && !line.inCheckpoint
                && (tight || !memory.hot(line)));
    memory
        .lanes
        .values()
        .removeIf(lane -> lane.count() == 0 && !lane.uncommitted && !lane.unreviewed);
    tidyAtSteadyMs = clock.steadyMs() + TIDY_EVERY_MS;
    // What jobs hold may exceed the budget by itself, and must not cause a tidy at every step.
    tidyAtBytes = Math.max(budget.evictBytes(), memory.savedBytes() + budget.keepBytes() / 2);
  }

  private boolean useless(Slot slot) {
    Task task = slot.task;
    return task == null
        || !task.open()
        || task.dueAtMs() > clock.nowMs() + IDLE_MS
        || (task.dueAtMs() < clock.nowMs() - IDLE_MS
            && clock.steadyMs() - slot.usedAtSteadyMs > IDLE_MS);
  }

  private Candidate candidate(Slot slot) {
    Task task = requireNonNull(slot.task);
    int coldness;
    if (task.state() == State.RUNNING) {
      coldness = 0;
    } else {
      // A pending task's first entry is in the lane that it will leave by.
      coldness =
          task.dueAtMs() > clock.nowMs()
                  || (!slot.storedEntries.isEmpty()
                      && memory.hot(memory.lane(slot.storedEntries.get(0).lane())))
              ? 1
              : 2;
    }
    return new Candidate(slot, coldness, task.dueAtMs(), task.serial());
  }
}
