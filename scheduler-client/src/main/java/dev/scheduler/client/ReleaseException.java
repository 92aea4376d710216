package dev.scheduler.client;

/** Thrown by a handler to hand its task back. No attempt is used, and any worker may get it. */
public class ReleaseException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ReleaseException(String message) {
    super(message);
  }
}
