package dev.scheduler.core.port.topic;

/** Kafka refuses a record for what it is, so sending it again cannot help (rule 22). */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int index;

  public RefusedException(int index, String reason) {
    super(reason, null, false, false);
    this.index = index;
  }

  /** The record's place among those that were published together. */
  public int index() {
    return index;
  }
}
