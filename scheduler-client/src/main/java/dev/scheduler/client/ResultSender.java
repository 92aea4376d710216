package dev.scheduler.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Reports results until each is answered: at once when idle, and in batches that gather while a
 * request is in flight. The worker's slots bound how many wait here.
 */
final class ResultSender {
  private static final int MAX_RESULTS = 5_000;
  private static final int MAX_BYTES = 4 * 1024 * 1024;
  private static final int FIXED_BYTES_PER_RESULT = 128;

  /** How long the first result of a batch of short tasks waits for the rest to join it. */
  private static final long LINGER_NANOS = 1_000_000;

  private static final long RESEND_NANOS = 200_000_000;
  private static final long STALLED_NANOS = 250_000_000;
  private static final long LONGEST_REST_NANOS = 1_000_000_000;
  private static final int MAX_OVERTAKERS = 3;

  private final ResultCalls calls;
  private final Executor threads;
  private final Semaphore overtakers = new Semaphore(MAX_OVERTAKERS);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition wake = lock.newCondition();
  private final Deque<Execution> pending = new ArrayDeque<>();
  private final List<Execution> deferred = new ArrayList<>();
  private boolean moreComing;
  private boolean sending;
  private boolean closed;
  private long lastSentNanos = System.nanoTime();
  private long resendAtNanos;

  /** A moving average of how long a request takes. A single slow request changes it little. */
  private volatile long usualNanos;

  ResultSender(WorkerSettings settings, Tempo tempo, Executor threads) {
    this.threads = threads;
    this.calls = new ResultCalls(settings, tempo);
  }

  /** Queues a finished attempt. {@code more} says that others were about to run behind it. */
  void add(Execution finished, boolean more) {
    lock.lock();
    try {
      pending.add(finished);
      moreComing = more;
      if (!more) {
        wake.signal();
      }
      startSending();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Resends what is due, and gets results past a request that waits on a moving partition. Gives
   * the milliseconds until it may be needed again.
   */
  long tick() {
    lock.lock();
    try {
      long now = System.nanoTime();
      if (!deferred.isEmpty() && now - resendAtNanos >= 0) {
        pending.addAll(deferred);
        deferred.clear();
        startSending();
      }
      // A service that is slow for all requests would only be slowed further by more of them.
      long patienceNanos = Math.max(STALLED_NANOS, 3 * usualNanos);
      long leftNanos = sending ? lastSentNanos + patienceNanos - now : patienceNanos;
      if (leftNanos < 0 && !pending.isEmpty() && overtakers.tryAcquire()) {
        overtake(takeBatch());
      }
      return deferred.isEmpty()
          ? (leftNanos < 0 ? patienceNanos / 4 : Math.min(leftNanos, LONGEST_REST_NANOS))
              / 1_000_000
          : 0;
    } finally {
      lock.unlock();
    }
  }

  void close() {
    lock.lock();
    try {
      closed = true;
      wake.signal();
    } finally {
      lock.unlock();
    }
  }

  private void startSending() {
    if (!sending) {
      sending = true;
      lastSentNanos = System.nanoTime();
      threads.execute(this::sendPending);
    }
  }

  private void sendPending() {
    try {
      for (List<Execution> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
        long began = System.nanoTime();
        send(batch);
        long usual = usualNanos;
        usualNanos =
            usual + (Math.min(System.nanoTime() - began, usual + STALLED_NANOS) - usual) / 4;
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the thread that reports results was interrupted", e);
    }
  }

  private void overtake(List<Execution> batch) {
    threads.execute(
        () -> {
          try {
            send(batch);
          } finally {
            overtakers.release();
          }
        });
  }

  /** If the batch is empty, the thread that sends must end. The next result calls another. */
  private List<Execution> nextBatch() throws InterruptedException {
    lock.lock();
    try {
      for (long left = LINGER_NANOS; moreComing && !pending.isEmpty() && left > 0; ) {
        left = wake.awaitNanos(left);
      }
      sending = !closed && !pending.isEmpty();
      return sending ? takeBatch() : List.of();
    } finally {
      lock.unlock();
    }
  }

  private List<Execution> takeBatch() {
    List<Execution> batch = new ArrayList<>(Math.min(pending.size(), MAX_RESULTS));
    int bytes = 0;
    while (!pending.isEmpty() && batch.size() < MAX_RESULTS && bytes < MAX_BYTES) {
      Execution next = pending.remove();
      batch.add(next);
      bytes += FIXED_BYTES_PER_RESULT + next.attempt().token().length() + next.result().maxBytes();
    }
    lastSentNanos = System.nanoTime();
    return batch;
  }

  private void send(List<Execution> batch) {
    calls.deliver(batch);
    List<Execution> unanswered = batch.stream().filter(done -> !done.answered()).toList();
    if (!unanswered.isEmpty()) {
      defer(unanswered);
    }
  }

  private void defer(List<Execution> unanswered) {
    lock.lock();
    try {
      if (deferred.isEmpty()) {
        resendAtNanos = System.nanoTime() + RESEND_NANOS;
      }
      deferred.addAll(unanswered);
    } finally {
      lock.unlock();
    }
  }
}
