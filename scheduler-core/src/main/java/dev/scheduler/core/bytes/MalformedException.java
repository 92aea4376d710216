package dev.scheduler.core.bytes;

/** Bytes do not hold the value that they should. */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedException(String message) {
    super(message);
  }
}
