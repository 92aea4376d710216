package dev.scheduler.client;

import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Sends tasks that are due at once without the producer's linger, while they are a trickle. The
 * linger still gathers tasks that are due later, and floods, for which it saves the most.
 */
final class Prompter implements AutoCloseable {
  /** A request costs both sides far more than a record does, so flushes are this far apart. */
  private static final long PACE_NANOS = 5_000_000;

  /** With so many tasks between two flushes, they are a flood. */
  private static final int FLOOD_TASKS = 16;

  private static final long FLOOD_PACE_NANOS = 20_000_000;

  private final Runnable flush;
  private final Semaphore waiting = new Semaphore(0);
  private final Thread thread;

  Prompter(Runnable flush) {
    this.flush = flush;
    thread = Threads.daemon("scheduler-prompter", this::run);
  }

  /** A task that is due at once has been given to the producer. */
  void prompt() {
    waiting.release();
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    try {
      while (true) {
        waiting.acquire();
        long beganNanos = System.nanoTime();
        boolean flood = waiting.drainPermits() >= FLOOD_TASKS;
        if (!flood) {
          flush.run();
        }
        LockSupport.parkNanos(
            beganNanos + (flood ? FLOOD_PACE_NANOS : PACE_NANOS) - System.nanoTime());
      }
    } catch (InterruptedException | InterruptException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
