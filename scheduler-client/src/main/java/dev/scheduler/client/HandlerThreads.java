package dev.scheduler.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs attempts on up to {@code slots} threads, and wakes as few as it can.
 *
 * <p>Waking a thread costs more than a short handler does, and an executor would wake one for each
 * task. Here a batch wakes one thread, which works through it while a second stands by. If an
 * attempt is still waiting after a millisecond, the handlers must be slow: the standby takes it and
 * calls the next standby, and so on, with no further pause.
 *
 * <p>The thread that polls never starts a thread, nor waits for one to start. In a crowded process
 * that takes seconds, during which the worker's lease would run out. Instead, the last free thread
 * starts a spare one before it runs an attempt.
 */
final class HandlerThreads {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  private static final long PATIENCE_NANOS = 1_000_000;
  private static final ThreadLocal<HandlerThreads> OWNER = new ThreadLocal<>();

  private final WorkerSettings settings;
  private final ResultSender results;
  private final Tempo tempo;
  private final ReentrantLock lock = new ReentrantLock();
  private final Deque<Execution> waiting = new ArrayDeque<>();

  /** A stack, so that the same few threads do the work and stay in the cache. */
  private final Deque<Runner> idle = new ArrayDeque<>();

  private @Nullable Runner standby;
  private int threads;
  private int running;
  private boolean closed;

  HandlerThreads(WorkerSettings settings, ResultSender results, Tempo tempo) {
    this.tempo = tempo;
    this.settings = settings;
    this.results = results;
  }

  /** Starts the first thread. Call it before the first poll. */
  void open() {
    Runner first;
    lock.lock();
    try {
      first = new Runner();
    } finally {
      lock.unlock();
    }
    Threads.daemon(first.name, first);
  }

  void start(List<Execution> batch) {
    lock.lock();
    try {
      waiting.addAll(batch);
      if (!waiting.isEmpty() && wakeIdle() == null && standby != null) {
        // The last free thread stands by, and has nobody to leave this batch to.
        standby.wake.signal();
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
      idle.forEach(runner -> runner.wake.signal());
    } finally {
      lock.unlock();
    }
  }

  /** Gives null if no thread is idle. The next to start or finish then finds what waits. */
  private @Nullable Runner wakeIdle() {
    Runner runner = idle.poll();
    if (runner != null) {
      runner.called = true;
      runner.wake.signal();
    }
    return runner;
  }

  /** The loop of one thread. It is made under the lock, and started outside it. */
  private final class Runner implements Runnable {
    private final String name = "scheduler-handler-" + ++threads;
    private final Condition wake = lock.newCondition();
    private boolean called;
    private boolean hasAttempt;
    private boolean moreWaiting;
    private @Nullable Runner spareToStart;

    @Override
    public void run() {
      OWNER.set(HandlerThreads.this);
      for (Execution next = take(); next != null; next = take()) {
        startSpare();
        long began = System.nanoTime();
        next.run(settings.handlerFor(next.attempt().type()));
        tempo.ran(System.nanoTime() - began);
        results.add(next, moreWaiting);
      }
    }

    /** Sees to it that another thread is free for the next attempt, if the slots allow one. */
    private void arrangeSuccessor() {
      if (standby != null) {
        return;
      }
      if (idle.isEmpty() && threads < settings.slots()) {
        spareToStart = new Runner();
      }
      if (moreWaiting) {
        standby = spareToStart != null ? spareToStart : wakeIdle();
      }
    }

    private void startSpare() {
      Runner spare = spareToStart;
      if (spare == null) {
        return;
      }
      spareToStart = null;
      try {
        Threads.daemon(spare.name, spare);
      } catch (OutOfMemoryError noMoreThreads) {
        log.warn("Attempts wait for the busy threads, since no other can start", noMoreThreads);
        lock.lock();
        try {
          threads--;
          standby = standby == spare ? null : standby;
        } finally {
          lock.unlock();
        }
      }
    }

    private @Nullable Execution take() {
      lock.lock();
      try {
        running -= hasAttempt ? 1 : 0;
        hasAttempt = false;
        while (!closed) {
          standBy();
          Execution next = waiting.poll();
          if (next != null) {
            running++;
            hasAttempt = true;
            moreWaiting = !waiting.isEmpty();
            arrangeSuccessor();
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
