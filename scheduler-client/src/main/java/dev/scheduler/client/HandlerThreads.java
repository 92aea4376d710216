package dev.scheduler.client;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs attempts on up to {@code slots} threads, and wakes as few as it can.
 *
 * <p>Waking a thread costs more than a short handler does, and an executor would wake one for each
 * task. Here a batch wakes one thread, which works through it while a second stands by. If an
 * attempt is still waiting after a millisecond, the handlers must be slow: the standby takes it and
 * calls the next standby, and so on, with no further pause.
 */
final class HandlerThreads {
  private static final long PATIENCE_NANOS = 1_000_000;

  private final WorkerSettings settings;
  private final ResultSender results;
  private final ReentrantLock lock = new ReentrantLock();
  private final Deque<Execution> waiting = new ArrayDeque<>();

  /** A stack, so that the same few threads do the work and stay in the cache. */
  private final Deque<Runner> idle = new ArrayDeque<>();

  private @Nullable Runner standby;
  private int threads;
  private boolean closed;

  HandlerThreads(WorkerSettings settings, ResultSender results) {
    this.settings = settings;
    this.results = results;
  }

  void start(List<Execution> batch) {
    lock.lock();
    try {
      waiting.addAll(batch);
      if (!waiting.isEmpty() && callRunner() == null && standby != null) {
        // The last free thread stands by, and has nobody to leave this batch to.
        standby.wake.signal();
        standby = null;
      }
    } finally {
      lock.unlock();
    }
  }

  boolean ownsCurrentThread() {
    return Thread.currentThread() instanceof Runner runner && runner.owner() == this;
  }

  void close() {
    lock.lock();
    try {
      closed = true;
      idle.forEach(runner -> runner.wake.signal());
    } finally {
      lock.unlock();
    }
  }

  /** Wakes or makes a thread. Gives null if all are busy; the first to finish will look. */
  private @Nullable Runner callRunner() {
    Runner runner = idle.poll();
    if (runner != null) {
      runner.called = true;
      runner.wake.signal();
    } else if (threads < settings.slots()) {
      runner = new Runner("scheduler-handler-" + ++threads);
      runner.start();
    }
    return runner;
  }

  private final class Runner extends Thread {
    private final Condition wake = lock.newCondition();
    private boolean called;
    private boolean moreWaiting;

    Runner(String name) {
      super(name);
      setDaemon(true);
    }

    HandlerThreads owner() {
      return HandlerThreads.this;
    }

    @Override
    public void run() {
      for (Execution next = take(); next != null; next = take()) {
        next.run(settings.handlerFor(next.attempt().type()));
        results.add(next, moreWaiting);
      }
    }

    private @Nullable Execution take() {
      lock.lock();
      try {
        while (!closed) {
          standBy();
          Execution next = waiting.poll();
          if (next != null) {
            moreWaiting = !waiting.isEmpty();
            if (moreWaiting && standby == null) {
              standby = callRunner();
            }
            return next;
          }
          called = false;
          idle.push(this);
          while (!called && !closed) {
            wake.awaitUninterruptibly();
          }
        }
        return null;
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
