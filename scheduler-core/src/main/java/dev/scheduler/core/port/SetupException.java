package dev.scheduler.core.port;

/** The store or the topic cannot be used as it is set up, and trying again will not help. */
public final class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SetupException(String message) {
    super(message);
  }

  public SetupException(String message, Throwable cause) {
    super(message, cause);
  }
}
