package dev.scheduler.core.model.record;

/** The most that the service takes in. */
public final class Limits {
  /** The size of one record as written. */
  public static final int RECORD_BYTES = 1_000_000;

  public static final int REQUEST_BYTES = 16 * 1024 * 1024;

  public static final int REQUEST_RECORDS = 10_000;

  /** The size of a result, and that of an error text. */
  public static final int RESULT_BYTES = 64 * 1024;

  /** The depth of objects and arrays, of which the record itself is the first level. */
  public static final int NESTING = 200;

  private Limits() {}
}
