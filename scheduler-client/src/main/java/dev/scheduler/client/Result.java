package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a worker reports about an attempt. */
public final class Result {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  /** Just past the service's 64 KiB, so that it still sees the excess and marks the cut. */
  private static final int MAX_CHARS = 65 * 1024;

  private static final int MAX_CAUSES = 8;
  private static final Duration MAX_RETRY_AFTER = Duration.ofDays(36_500);
  private static final Result EMPTY_SUCCESS = new Result(Outcome.SUCCEEDED, null, null, null);

  private final Outcome outcome;
  private final @Nullable String json;
  private final @Nullable String error;
  private final @Nullable Duration retryAfter;

  private Result(
      Outcome outcome,
      @Nullable String json,
      @Nullable String error,
      @Nullable Duration retryAfter) {
    this.outcome = outcome;
    this.json = json;
    this.error = error == null ? null : cut(error);
    this.retryAfter = retryAfter;
  }

  public Outcome outcome() {
    return outcome;
  }

  /** What the handler returned, as JSON text. */
  public Optional<String> json() {
    return Optional.ofNullable(json);
  }

  /** Why the attempt did not succeed. */
  public Optional<String> error() {
    return Optional.ofNullable(error);
  }

  /** The pause that the handler asked for. */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }

  @Override
  public String toString() {
    return "Result[" + outcome.wireName() + (error == null ? "" : ": " + error) + "]";
  }

  static Result unfinished(Outcome outcome, String why) {
    return new Result(outcome, null, why, null);
  }

  /** Runs a handler. Whatever it throws becomes a result, or its slot would be held for ever. */
  static Result of(Handler handler, Attempt attempt) {
    Object value;
    try {
      value = handler.handle(attempt);
    } catch (Throwable thrown) {
      return failure(unwrap(thrown), attempt);
    }
    return value == null ? EMPTY_SUCCESS : success(value, attempt);
  }

  private static Result success(Object value, Attempt attempt) {
    String json;
    try {
      json = Json.text(value, attempt.mapper());
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      // The work is done, and a failure would have it done again.
      log.warn("The result of {} is left out, since it cannot be written as JSON", attempt, e);
      return EMPTY_SUCCESS;
    }
    if (json.length() > MAX_CHARS) {
      // The start of a JSON value is not JSON, so it travels as a string.
      json = Json.text(cut(value instanceof String text ? text : json), null);
    }
    return new Result(Outcome.SUCCEEDED, json, null, null);
  }

  private static Result failure(Throwable thrown, Attempt attempt) {
    if (thrown instanceof FatalException) {
      return unfinished(Outcome.FATAL, describe(thrown.getMessage(), thrown));
    }
    if (thrown instanceof ReleaseException) {
      return unfinished(Outcome.RELEASED, describe(thrown.getMessage(), thrown));
    }
    if (thrown instanceof RetryException retry) {
      Duration pause = retry.retryAfter().map(Result::clamp).orElse(null);
      return new Result(Outcome.FAILED, null, describe(thrown.getMessage(), thrown), pause);
    }
    if (!attempt.isCancelled()) {
      log.warn("{} failed", attempt, thrown);
    }
    return unfinished(Outcome.FAILED, describe(thrown.toString(), thrown));
  }

  private static Duration clamp(Duration pause) {
    if (pause.isNegative()) {
      return Duration.ZERO;
    }
    return pause.compareTo(MAX_RETRY_AFTER) > 0 ? MAX_RETRY_AFTER : pause;
  }

  /** A handler that waits on a future gets its own exception back in a wrapper. */
  private static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown.getCause();
    boolean wrapper = thrown instanceof CompletionException || thrown instanceof ExecutionException;
    return wrapper && cause != null ? cause : thrown;
  }

  private static String describe(@Nullable String headline, Throwable thrown) {
    StringBuilder text = new StringBuilder().append(headline);
    Throwable cause = thrown.getCause();
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      text.append("\nCaused by: ").append(cause);
    }
    return text.toString();
  }

  private static String cut(String text) {
    if (text.length() <= MAX_CHARS) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(MAX_CHARS - 1));
    return text.substring(0, splitsPair ? MAX_CHARS - 1 : MAX_CHARS);
  }

  Result withoutValue() {
    return json == null ? this : EMPTY_SUCCESS;
  }

  /** The most that its texts take in a request: UTF-8 may triple one, and escapes double that. */
  int maxBytes() {
    return (json == null ? 0 : 3 * json.length()) + (error == null ? 0 : 6 * error.length());
  }

  void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("outcome", outcome.wireName());
    if (json != null) {
      out.writeFieldName("result");
      out.writeRawValue(json);
    }
    Json.optional(out, "error", error);
    if (retryAfter != null) {
      out.writeStringField("retryAfter", Forms.duration("retryAfter", retryAfter));
    }
  }
}
