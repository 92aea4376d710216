package dev.scheduler.core.model.record;

import org.jspecify.annotations.Nullable;

/**
 * The {@code traceparent} of W3C Trace Context.
 *
 * <p>That standard has a receiver ignore a value that it cannot parse. So a malformed one, in a
 * header or in a record, is dropped, and its task is scheduled without it.
 */
public final class TraceParents {
  private static final String SHAPE = "xx-" + "x".repeat(32) + "-" + "x".repeat(16) + "-xx";
  private static final String NO_TRACE = "0".repeat(32);
  private static final String NO_PARENT = "0".repeat(16);
  private static final int TRACE_AT = 3;
  private static final int PARENT_AT = 36;
  private static final int FLAGS_AT = 53;

  private TraceParents() {}

  /** The value in version 00, to which a later version is cut down, or null if it is not valid. */
  public static @Nullable String validOrNull(@Nullable String given) {
    if (given == null) {
      return null;
    }
    String value = given.strip();
    if (!startsInShape(value)
        || value.startsWith("ff")
        || value.startsWith(NO_TRACE, TRACE_AT)
        || value.startsWith(NO_PARENT, PARENT_AT)) {
      return null;
    }
    boolean hasMore = value.length() > SHAPE.length();
    if (value.startsWith("00")) {
      return hasMore ? null : value;
    }
    if (hasMore && value.charAt(SHAPE.length()) != '-') {
      return null;
    }
    int sampled = Character.digit(value.charAt(FLAGS_AT + 1), 16) & 1;
    return "00-" + value.substring(TRACE_AT, FLAGS_AT) + "0" + sampled;
  }

  /** The trace's id, of a valid value. */
  public static String traceId(String traceparent) {
    return traceparent.substring(TRACE_AT, TRACE_AT + NO_TRACE.length());
  }

  private static boolean startsInShape(String value) {
    if (value.length() < SHAPE.length()) {
      return false;
    }
    for (int i = 0; i < SHAPE.length(); i++) {
      char c = value.charAt(i);
      boolean hex = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
      if (SHAPE.charAt(i) == '-' ? c != '-' : !hex) {
        return false;
      }
    }
    return true;
  }
}
