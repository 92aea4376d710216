package dev.scheduler.server.oncall;

import dev.scheduler.core.port.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes one call again and again, and knows for how many steps it has had no answer. Steps, unlike
 * time, do not pass while this process is frozen.
 */
final class Probe {
  private boolean inFlight;
  private int silentSteps;
  private String error = "";

  /** To be called once a step. It makes the call unless the last one is still out. */
  synchronized void step(Supplier<CompletableFuture<?>> call) {
    silentSteps++;
    if (!inFlight) {
      inFlight = true;
      Futures.listen(call.get(), answer -> ended(null), this::ended);
    }
  }

  /** The steps that have passed since the first one that has no answer. */
  synchronized int silentSteps() {
    return Math.max(0, silentSteps - 1);
  }

  /** The kind of the last failure, or empty. */
  synchronized String error() {
    return error;
  }

  private synchronized void ended(@Nullable Throwable failure) {
    inFlight = false;
    silentSteps = failure == null ? 0 : silentSteps;
    error = failure == null ? "" : failure.getClass().getSimpleName();
  }
}
