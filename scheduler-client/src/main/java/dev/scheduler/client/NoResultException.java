package dev.scheduler.client;

/** A task that was waited for has ended without success, or has not ended in time. */
public final class NoResultException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient TaskStatus status;

  NoResultException(TaskStatus status) {
    super(
        "task "
            + status.id()
            + (status.isFinal() ? " is " : " is still ")
            + status.state()
            + status.error().map(error -> ": " + error).orElse(""));
    this.status = status;
  }

  /** The task as it was then. */
  public TaskStatus status() {
    return status;
  }
}
