package dev.scheduler.client;

import org.jspecify.annotations.Nullable;

/**
 * Does the work of one type of task, on as many threads at once as the worker has slots. Delivery
 * is at least once, so a repeat must do no harm.
 */
@FunctionalInterface
public interface Handler {
  /**
   * Runs one attempt. The thread is interrupted if the attempt is cancelled or times out.
   *
   * @return the task's result: null for none, a {@link RawJson}, an {@link Excerpt}, or an object
   *     for Jackson to write
   * @throws Exception to fail the attempt, so that the task is retried. {@link FatalException},
   *     {@link RetryException} and {@link ReleaseException} choose what happens next.
   */
  @Nullable Object handle(Attempt attempt) throws Exception;
}
