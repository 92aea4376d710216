package dev.scheduler.core.partition;

import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The calls and requests that a partition has taken on and not finished. They wait here for a read,
 * or for room in the commit.
 */
final class PendingWork {
  /** At this many waiting jobs the partition takes no more calls. */
  static final int MOST_JOBS = 20_000;

  /**
   * A change that is made while a commit is this slow would probably outlast its caller's patience,
   * and take effect after the caller was told to try again.
   */
  private static final long SLOW_COMMIT_MS = 1_000;

  private static final int LOOK_AHEAD = 200;

  private record Job(Supplier<Step> work, BooleanSupplier wanted) {}

  private final Loader loader;
  private final Journal journal;
  private final Deque<Job> runnable = new ArrayDeque<>();
  private final Deque<Job> blocked = new ArrayDeque<>();

  /**
   * Whether anyone waits for the jobs that are being added. Those of no caller are always wanted.
   */
  private BooleanSupplier wanted = () -> true;

  PendingWork(Loader loader, Journal journal) {
    this.loader = loader;
    this.journal = journal;
  }

  boolean full() {
    return runnable.size() + blocked.size() >= MOST_JOBS;
  }

  /** Runs a call. The jobs that it adds are dropped as soon as its caller has stopped waiting. */
  void onBehalfOf(BooleanSupplier waits, Runnable call) {
    BooleanSupplier before = wanted;
    wanted = waits;
    call.run();
    wanted = before;
  }

  /** Tells whether the caller of the call that is being run still waits. */
  BooleanSupplier callerWaits() {
    return wanted;
  }

  void add(Supplier<Step> work) {
    runnable.add(new Job(work, wanted));
  }

  /** Tries each item until its step is done. One that waits does not hold up the others. */
  <T> void forEach(Collection<T> items, Function<T, Step> step, Runnable done) {
    List<T> left = new ArrayList<>(items);
    add(
        () -> {
          left.removeIf(item -> !journal.full() && step.apply(item).done());
          return left.isEmpty() ? Step.DONE.thenDo(done) : Step.AGAIN;
        });
  }

  /**
   * Does the items strictly one after another. While one waits, {@code prepare} is given those that
   * follow, so that one read serves many.
   */
  <T> void inOrder(List<T> items, Consumer<T> prepare, Function<T, Step> step, Runnable done) {
    Deque<T> left = new ArrayDeque<>(items);
    add(
        () -> {
          while (!left.isEmpty() && !journal.full() && step.apply(left.element()).done()) {
            left.remove();
          }
          left.stream().limit(LOOK_AHEAD).forEach(prepare);
          return left.isEmpty() ? Step.DONE.thenDo(done) : Step.AGAIN;
        });
  }

  void run() {
    while (!loader.reading() && !blocked.isEmpty()) {
      runnable.addFirst(blocked.removeLast());
    }
    while (!runnable.isEmpty() && !journal.full() && journal.stalledMs() < SLOW_COMMIT_MS) {
      Job job = runnable.remove();
      if (job.wanted().getAsBoolean() && !job.work().get().done()) {
        blocked.add(job);
      }
    }
  }
}
