package dev.scheduler.client;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler for a failure that it expects, such as a rate limit. It uses an attempt like
 * any other exception, but may choose the pause, and no stack trace is logged.
 */
public class RetryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final @Nullable Duration retryAfter;

  /** Retries after the task's own backoff. */
  public RetryException(String message) {
    this(message, null, null);
  }

  /** Retries after this pause. */
  public RetryException(String message, @Nullable Duration retryAfter) {
    this(message, retryAfter, null);
  }

  /** Retries after this pause, or with null after the task's own backoff. */
  public RetryException(String message, @Nullable Duration retryAfter, @Nullable Throwable cause) {
    super(message, cause);
    this.retryAfter = retryAfter;
  }

  public final Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }
}
