package dev.scheduler.client;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads that all workers of a process share. A worker keeps only the thread that polls, and
 * borrows others while it has handlers to run or results to send.
 */
final class Threads {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  /** The thread that rested last is taken first, so the same few stay in the cache. */
  private static final ThreadPoolExecutor LENT =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          daemons("scheduler-work"));

  private static final ThreadPoolExecutor STARTER =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), daemons("scheduler-starter"));

  /** Its thread is no daemon, so the process lives for as long as a worker has a tick ahead. */
  private static final ScheduledThreadPoolExecutor CLOCK =
      new ScheduledThreadPoolExecutor(
          1,
          work -> {
            Thread thread = new Thread(work, "scheduler-clock");
            thread.setDaemon(false);
            return thread;
          });

  static {
    STARTER.prestartCoreThread();
    CLOCK.setRemoveOnCancelPolicy(true);
    CLOCK.setKeepAliveTime(100, TimeUnit.MILLISECONDS);
    CLOCK.allowCoreThreadTimeOut(true);
  }

  private Threads() {}

  /** Starts a thread of its own for work that lasts. */
  static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /**
   * Runs work on a shared thread, and returns at once. Starting a thread can take seconds in a
   * crowded process, during which a worker's lease would run out, so the caller never does that.
   */
  static void lend(Runnable work) {
    if (!LENT.getQueue().offer(work)) {
      STARTER.execute(() -> start(work));
    }
  }

  /** Lends threads that find the caller's classes, whoever started them. */
  static Executor withCallersClasses() {
    ClassLoader classes = Thread.currentThread().getContextClassLoader();
    return work ->
        lend(
            () -> {
              Thread.currentThread().setContextClassLoader(classes);
              work.run();
            });
  }

  /** Runs a short action later. All such actions run on one thread. */
  static Future<?> after(long millis, Runnable action) {
    return CLOCK.schedule(action, millis, TimeUnit.MILLISECONDS);
  }

  private static void start(Runnable work) {
    try {
      LENT.execute(work);
    } catch (OutOfMemoryError noMoreThreads) {
      log.warn("Work waits for the busy threads, since no other can start", noMoreThreads);
      try {
        if (!LENT.getQueue().offer(work, 1, TimeUnit.SECONDS)) {
          lend(work);
        }
      } catch (InterruptedException e) {
        lend(work);
      }
    }
  }

  private static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      Thread thread =
          new Thread(
              null,
              work,
              name + "-" + count.incrementAndGet(),
              0,
              /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
