package dev.scheduler.client;

import dev.scheduler.client.transport.Reply;
import org.jspecify.annotations.Nullable;

/** The service refused a call, or could not be reached. The message names the cause. */
public final class SchedulerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  SchedulerException(int status, @Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  SchedulerException(Reply reply) {
    this(reply.status(), reply.detail(), null);
  }

  /** The HTTP status of the refusal, or 0 if there was no usable answer. */
  public int status() {
    return status;
  }
}
