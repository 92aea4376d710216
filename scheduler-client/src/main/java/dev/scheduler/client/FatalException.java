package dev.scheduler.client;

import org.jspecify.annotations.Nullable;

/** Thrown by a handler when no retry can help. The task is dead at once. */
public class FatalException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public FatalException(String message) {
    super(message);
  }

  public FatalException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
