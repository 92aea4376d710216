package dev.scheduler.core.actor.routing;

/** A call cannot be answered now, but may be when it is made again. */
public final class UnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnavailableException(String message) {
    super(message, null, false, false);
  }
}
