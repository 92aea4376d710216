package dev.scheduler.server.http;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.Names;
import java.util.Collection;
import java.util.function.Supplier;

/** Ends a request with an error that names its cause. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final long retryAfterSeconds;

  Problem(int status, String detail) {
    this(status, detail, 1);
  }

  Problem(int status, String detail, long retryAfterSeconds) {
    super(detail, null, false, false);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }

  /** Refuses the request while the keyspace has format 1. */
  static void requireFormatTwo(FormatGate format, String features) {
    if (!format.allows(2)) {
      throw new Problem(503, FormatGate.needsTwo(features));
    }
  }

  static Problem badRequest(String detail) {
    return new Problem(400, detail);
  }

  /** Refuses the request unless the field's value is what it must be. */
  static void expect(boolean holds, String field, String what) {
    if (!holds) {
      throw badRequest(field + " must be " + what);
    }
  }

  static Problem unknown(String kind, String given, Collection<String> known) {
    String hint =
        known.isEmpty()
            ? "there are none here"
            : "the nearest is %s, of %s"
                .formatted(Names.nearest(given, known), String.join(", ", known));
    return badRequest("unknown %s %s; %s".formatted(kind, Names.quote(given), hint));
  }

  /** Reads a user's value, and turns a refusal into a 400 that names the field. */
  static <T> T checking(String field, Supplier<T> read) {
    try {
      return read.get();
    } catch (IllegalArgumentException e) {
      String cause = String.valueOf(e.getMessage());
      throw badRequest(cause.startsWith(field) ? cause : field + ": " + cause);
    }
  }

  Reply reply() {
    return Reply.problem(status, String.valueOf(getMessage())).retryingAfter(retryAfterSeconds);
  }
}
