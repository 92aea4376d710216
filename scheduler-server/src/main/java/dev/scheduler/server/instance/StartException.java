package dev.scheduler.server.instance;

/** An instance cannot start, or cannot go on. The message is one line, written for the operator. */
public final class StartException extends RuntimeException {
  private static final long serialVersionUID = 1;

  StartException(String message) {
    super(message);
  }

  StartException(String message, Throwable cause) {
    super(message, cause);
  }
}
