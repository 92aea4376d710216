package dev.scheduler.core.model.record;

import java.util.Locale;

/** Why a record is refused. The message is one short line that is safe to log and to show. */
public final class InvalidRecordException extends Exception {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final boolean tooLarge;

  public InvalidRecordException(String reason) {
    this(reason, false);
  }

  private InvalidRecordException(String reason, boolean tooLarge) {
    // No stack trace: the fault is in the input, and a broken producer sends thousands a second.
    super(reason, null, false, false);
    this.reason = reason;
    this.tooLarge = tooLarge;
  }

  static InvalidRecordException oversized() {
    return new InvalidRecordException(
        String.format(
            Locale.ROOT,
            "the record is too large: the limit is %,d bytes; store the data elsewhere and put a"
                + " reference in the payload",
            Limits.RECORD_BYTES),
        true);
  }

  /** The same refusal, led by the record's place in a body or file. */
  InvalidRecordException at(long position, long line) {
    return new InvalidRecordException(
        "record " + position + " (line " + line + "): " + reason, tooLarge);
  }

  @Override
  public String getMessage() {
    return reason;
  }

  /** Whether the record is over {@link Limits#RECORD_BYTES}. */
  public boolean tooLarge() {
    return tooLarge;
  }
}
