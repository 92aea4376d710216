package dev.scheduler.client;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An attempt's way through a worker: waiting, running, finished, and at last answered. */
final class Execution {
  private final Attempt attempt;
  private final long receivedNanos;
  private @Nullable Thread thread;
  private @Nullable Result ifStopped;
  private volatile @Nullable Result result;
  private volatile boolean answered;

  Execution(Attempt attempt, long receivedNanos) {
    this.attempt = attempt;
    this.receivedNanos = receivedNanos;
  }

  Attempt attempt() {
    return attempt;
  }

  long receivedNanos() {
    return receivedNanos;
  }

  /** Runs the handler on this thread, unless the attempt was stopped while it waited. */
  void run(Handler handler) {
    synchronized (this) {
      if (ifStopped != null) {
        result = ifStopped;
        return;
      }
      thread = Thread.currentThread();
    }
    Result own = Result.of(handler, attempt);
    synchronized (this) {
      thread = null;
      // Work that got done counts. Any other end is put down to the interruption.
      result =
          ifStopped == null
                  || own.outcome() == Outcome.SUCCEEDED
                  || own.outcome() == Outcome.SUSPENDED
              ? own
              : ifStopped.with(own.news());
    }
    // No interrupt can follow now, and one that came must not reach this thread's next attempt.
    Thread.interrupted();
  }

  /** Interrupts the handler, once, so that its clean-up is left in peace. */
  synchronized void stop(Result unlessItSucceeds) {
    if (ifStopped == null && result == null) {
      ifStopped = unlessItSucceeds;
      attempt.markCancelled();
      if (thread != null) {
        thread.interrupt();
      }
    }
  }

  boolean finished() {
    return result != null;
  }

  Result result() {
    return Objects.requireNonNull(result);
  }

  void finish(Result result) {
    this.result = result;
  }

  boolean answered() {
    return answered;
  }

  void markAnswered() {
    answered = true;
  }
}
