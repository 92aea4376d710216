package dev.scheduler.core.partition;

import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.memory.Loader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Work that may have to wait for a read, or for room in the commit. */
final class PendingWork {
  /** Does what it can, and returns whether it is done. If not, it is run again later. */
  interface Job {
    boolean run();
  }

  private final Loader loader;
  private final Journal journal;
  private final Deque<Job> runnable = new ArrayDeque<>();
  private final Deque<Job> blocked = new ArrayDeque<>();

  PendingWork(Loader loader, Journal journal) {
    this.loader = loader;
    this.journal = journal;
  }

  void add(Job job) {
    runnable.add(job);
  }

  /** Tries each item until its step returns true. One that waits does not hold up the others. */
  <T> void forEach(Collection<T> items, Predicate<T> step, Runnable done) {
    List<T> left = new ArrayList<>(items);
    add(
        () -> {
          left.removeIf(item -> !journal.full() && step.test(item));
          if (left.isEmpty()) {
            done.run();
          }
          return left.isEmpty();
        });
  }

  void run() {
    while (!loader.reading() && !blocked.isEmpty()) {
      runnable.addFirst(blocked.removeLast());
    }
    while (!journal.full() && !runnable.isEmpty()) {
      Job job = runnable.remove();
      if (!job.run()) {
        blocked.add(job);
      }
    }
  }
}
