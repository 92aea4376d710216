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

  public static final int DEPENDENCIES = 1_000;
  public static final int CHILDREN = 10_000;

  /** How many ancestors a task may have. */
  public static final int DEPTH = 16;

  /** How many steps a task may have, and as many signals. */
  public static final int STEPS = 1_000;

  /** The size of one step's value, or of one signal's payload. */
  public static final int STEP_BYTES = 64 * 1024;

  /** The size of all of a task's steps, and that of all its signals. */
  public static final int ALL_STEPS_BYTES = 256 * 1024;

  public static final int PROGRESS_BYTES = 1024;

  /** The dependencies of all the children of one wait. */
  public static final int CHILDRENS_DEPENDENCIES = 100_000;

  /** What the children of one wait may take together to name their ancestors. */
  public static final int ANCESTRY_BYTES = 32 << 20;

  private Limits() {}
}
