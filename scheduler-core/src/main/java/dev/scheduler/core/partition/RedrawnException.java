package dev.scheduler.core.partition;

/** A partition has logged a split or an inheritance, and must be taken over anew to show it. */
public final class RedrawnException extends RuntimeException {
  private static final long serialVersionUID = 1;

  RedrawnException() {
    super("the partition has other keys now", null, false, false);
  }
}
