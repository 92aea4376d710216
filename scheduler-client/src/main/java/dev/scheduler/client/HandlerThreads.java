package dev.scheduler.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs attempts on up to {@code slots} shared threads, and wakes as few as it can.
 *
 * <p>Waking a thread costs more than a short handler does, and an executor would wake one for each
 * task. Here a batch wakes one thread, which works through it while a second stands by. If an
 * attempt is still waiting after a millisecond, the handlers must be slow: the standby takes it and
 * calls the next standby, and so on, with no further pause.
 */
final class HandlerThreads {
  private static final long PATIENCE_NANOS = 1_000_000;
  private static final ThreadLocal<HandlerThreads> OWNER = new ThreadLocal<>();

  private final WorkerSettings settings;
  private final ResultSender results;
  private final Tempo tempo;

  private final Executor lender = Threads.withCallersClasses();

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition wake = lock.newCondition();
  private final Deque<Execution> waiting = new ArrayDeque<>();
  private @Nullable Runner standby;
  private int threads;
  private int running;
  private boolean closed;

  HandlerThreads(WorkerSettings settings, ResultSender results, Tempo tempo) {
    this.tempo = tempo;
    this.settings = settings;
    this.results = results;
  }

  void start(List<Execution> batch) {
    lock.lock();
    try {
      waiting.addAll(batch);
      if (!batch.isEmpty() && callRunner() == null && standby != null) {
        // The last free thread stands by, and has nobody to leave this batch to.
        wake.signalAll();
        standby = null;
      }
    } finally {
      lock.unlock();
    }
  }

  /** Takes out the attempts that came before this time, if every slot is running another. */
  List<Execution> takeStuck(long beforeNanos) {
    List<Execution> stuck = new ArrayList<>();
    lock.lock();
    try {
      while (running >= settings.slots()
          && !waiting.isEmpty()
          && waiting.element().receivedNanos() - beforeNanos < 0) {
        stuck.add(waiting.remove());
      }
      return stuck;
    } finally {
      lock.unlock();
    }
  }

  boolean ownsCurrentThread() {
    return OWNER.get() == this;
  }

  void close() {
    lock.lock();
    try {
      closed = true;
    } finally {
      lock.unlock();
    }
  }

  /** Gives null if every slot has a thread. The next to finish then finds what waits. */
  private @Nullable Runner callRunner() {
    if (threads >= settings.slots()) {
      return null;
    }
    threads++;
    Runner runner = new Runner();
    lender.execute(runner);
    return runner;
  }

  /** Runs attempts until none waits, and then gives its thread back. */
  private final class Runner implements Runnable {
    private boolean hasAttempt;
    private boolean moreWaiting;

    @Override
    public void run() {
      OWNER.set(HandlerThreads.this);

      try {
        for (Execution next = take(); next != null; next = take()) {
          long began = System.nanoTime();
          next.run(settings.handlerFor(next.attempt().type()));
          tempo.ran(System.nanoTime() - began);
          results.add(next, moreWaiting);
        }
      } finally {
        OWNER.remove();
      }
    }

    private @Nullable Execution take() {
      lock.lock();
      try {
        running -= hasAttempt ? 1 : 0;
        standBy();
        Execution next = closed ? null : waiting.poll();
        hasAttempt = next != null;
        if (!hasAttempt) {
          threads--;
          return null;
        }
        running++;
        moreWaiting = !waiting.isEmpty();
        if (moreWaiting && standby == null) {
          standby = callRunner();
        }
        return next;
      } finally {
        lock.unlock();
      }
    }

    /** If this is the standby, waits until no attempt is left or one has waited too long. */
    private void standBy() {
      while (standby == this) {
        Execution head = waiting.peek();
        long left = head == null ? 0 : head.receivedNanos() + PATIENCE_NANOS - System.nanoTime();
        if (left <= 0) {
          standby = null;
        } else {
          try {
            wake.awaitNanos(left);
          } catch (InterruptedException leftByAHandler) {
            standby = standby == this ? null : standby;
          }
        }
      }
    }
  }
}
