package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended.
 *
 * @param event one of succeeded, failed, fatal, released, suspended, timed out and lost; or
 *     progressed, if the attempt goes on
 * @param reported whether the worker said so, rather than the service
 * @param result JSON text
 * @param retryAfterMs overrides the pause before the next attempt
 */
public record Outcome(
    Event event,
    boolean reported,
    @Nullable Bytes result,
    @Nullable String error,
    @Nullable Long retryAfterMs) {

  /** An end that the service declares. */
  public static Outcome declared(Event event, String reason) {
    return new Outcome(event, false, null, reason, null);
  }
}
