package dev.scheduler.server.http;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import dev.scheduler.core.bytes.Bytes;
import java.util.Map;
import org.eclipse.jetty.http.HttpStatus;

/** A whole response. Only one with the status 429 says when to retry. */
public record Reply(int status, String contentType, Bytes body, long retryAfterSeconds) {
  public Reply(int status, String contentType, Bytes body) {
    this(status, contentType, body, 1);
  }

  Reply retryingAfter(long seconds) {
    return new Reply(status, contentType, body, seconds);
  }

  record ProblemJson(String title, int status, String detail, @JsonAnyGetter Map<String, ?> more) {}

  /** The body is a record, or a map if it has only one field. See {@link Json}. */
  static Reply json(int status, Object body) {
    return new Reply(status, "application/json", Json.write(body));
  }

  /** An error that has {@code more} fields after the usual ones. */
  static Reply problem(int status, String detail, Map<String, ?> more) {
    return new Reply(
        status,
        "application/problem+json",
        Json.write(new ProblemJson(HttpStatus.getMessage(status), status, detail, more)));
  }

  static Reply problem(int status, String detail) {
    return problem(status, detail, Map.of());
  }
}
