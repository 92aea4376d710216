package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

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

  /** The most that the service keeps of a result or an error. */
  static final int MAX_BYTES = 64 * 1024;

  /** About the room that the note of a cut takes. */
  static final int NOTE_BYTES = 128;

  private static final int MAX_CAUSES = 8;
  private static final Duration MAX_RETRY_AFTER = Duration.ofDays(36_500);
  private static final Result EMPTY_SUCCESS = new Result(Outcome.SUCCEEDED, null, null, null, null);

  private final Outcome outcome;
  private final @Nullable String json;
  private final @Nullable String error;
  private final @Nullable Duration retryAfter;

  /** The source of the value or error if that is cut, so that a second cut gives the true size. */
  private final @Nullable Excerpt excerpt;

  private final News news;
  private final @Nullable String hold;

  private Result(
      Outcome outcome,
      @Nullable String json,
      @Nullable String error,
      @Nullable Duration retryAfter,
      @Nullable Excerpt excerpt) {
    this(outcome, json, error, retryAfter, excerpt, News.NONE, null);
  }

  private Result(
      Outcome outcome,
      @Nullable String json,
      @Nullable String error,
      @Nullable Duration retryAfter,
      @Nullable Excerpt excerpt,
      News news,
      @Nullable String hold) {
    this.hold = hold;
    this.news = news;
    this.outcome = outcome;
    this.json = json;
    this.error = error;
    this.retryAfter = retryAfter;
    this.excerpt = excerpt;
  }

  public Outcome outcome() {
    return outcome;
  }

  /** What the handler returned, as JSON text. A value that was cut is a string that says so. */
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

  /** What the handler asked to hold for that long: {@code tenant} or {@code type}. */
  public Optional<String> hold() {
    return Optional.ofNullable(hold);
  }

  /** What a suspended task waits for, as the worker protocol has it. */
  public Optional<String> waitJson() {
    return Optional.ofNullable(news.suspension());
  }

  @Override
  public String toString() {
    return "Result[" + outcome.wireName() + (error == null ? "" : ": " + error) + "]";
  }

  static Result unfinished(Outcome outcome, String why) {
    return unfinished(outcome, why, null);
  }

  private static Result unfinished(Outcome outcome, String why, @Nullable Duration retryAfter) {
    return fits(why)
        ? new Result(outcome, null, why, retryAfter, null)
        : cut(outcome, retryAfter, Excerpt.ofWhole(why), MAX_BYTES, "");
  }

  /** Runs a handler. Whatever it throws becomes a result, so that its slot is always freed. */
  static Result of(Handler handler, Attempt attempt) {
    Object value = null;
    Throwable thrown = null;
    Attempt outer = Attempt.CURRENT.get();
    Attempt.CURRENT.set(attempt);
    try {
      value = handler.handle(attempt);
    } catch (Throwable any) {
      thrown = unwrap(any);
    } finally {
      Attempt.CURRENT.set(outer);
    }
    News news = attempt.close();
    if (news.suspension() != null) {
      return new Result(Outcome.SUSPENDED, null, null, null, null, news, null);
    }
    return (thrown != null
            ? failure(thrown, attempt)
            : value == null ? EMPTY_SUCCESS : success(value, attempt))
        .with(news);
  }

  News news() {
    return news;
  }

  Result withoutNews() {
    return new Result(outcome, json, error, retryAfter, excerpt, News.NONE, hold);
  }

  Result with(News more) {
    return more.none() ? this : new Result(outcome, json, error, retryAfter, excerpt, more, hold);
  }

  private Result holding(@Nullable String scope) {
    return new Result(outcome, json, error, retryAfter, excerpt, news, scope);
  }

  private static Result success(Object value, Attempt attempt) {
    if (value instanceof Excerpt excerpt) {
      return cut(Outcome.SUCCEEDED, null, excerpt, MAX_BYTES, "");
    }
    String json;
    try {
      json = Json.text(value, attempt.codec());
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      // The attempt still succeeds, because a failure would have the work done again.
      log.warn("The result of {} is left out, since it cannot be written as JSON", attempt, e);
      json =
          Json.quote("[left out: a " + value.getClass().getName() + " cannot be written as JSON]");
    }
    return fits(json)
        ? new Result(Outcome.SUCCEEDED, json, null, null, null)
        : cut(Outcome.SUCCEEDED, null, Excerpt.ofWhole(Json.unquote(json)), MAX_BYTES, "");
  }

  private static Result failure(Throwable thrown, Attempt attempt) {
    if (thrown instanceof FatalException) {
      return unfinished(Outcome.FATAL, describe(thrown.getMessage(), thrown));
    }
    if (thrown instanceof HoldException held) {
      return unfinished(
              Outcome.RELEASED, describe(thrown.getMessage(), thrown), clamp(held.pause()))
          .holding(held.scope());
    }
    if (thrown instanceof ReleaseException) {
      return unfinished(Outcome.RELEASED, describe(thrown.getMessage(), thrown));
    }
    if (thrown instanceof RetryException retry) {
      Duration pause = retry.retryAfter().map(Result::clamp).orElse(null);
      return unfinished(Outcome.FAILED, describe(thrown.getMessage(), thrown), pause);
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

  private static boolean fits(String text) {
    return text.length() <= MAX_BYTES / 3
        || (text.length() <= MAX_BYTES && text.getBytes(UTF_8).length <= MAX_BYTES);
  }

  /** The start of a JSON value is not JSON, so a value that is cut becomes a string. */
  private static Result cut(
      Outcome outcome,
      @Nullable Duration retryAfter,
      Excerpt excerpt,
      int maxBytes,
      String reason) {
    String text = excerpt.fit(maxBytes, reason);
    return outcome == Outcome.SUCCEEDED
        ? new Result(outcome, Json.quote(text), null, retryAfter, excerpt)
        : new Result(outcome, null, text, retryAfter, excerpt);
  }

  /** The same outcome, with its value or error cut to take this many bytes of a request. */
  Result cutForProxy(int maxBytes) {
    Excerpt source =
        excerpt != null
            ? excerpt
            : Excerpt.ofWhole(json != null ? Json.unquote(json) : error().orElse(""));
    return cut(outcome, retryAfter, source, maxBytes, ", to pass a proxy").with(news).holding(hold);
  }

  /** The size of its value or error. */
  int textBytes() {
    return json().or(this::error).orElse("").getBytes(UTF_8).length;
  }

  /** The most that its texts take in a request: UTF-8 may triple one, and escapes double that. */
  int maxBytes() {
    return 3 * news.characters()
        + (json == null ? 0 : 3 * json.length())
        + (error == null ? 0 : 6 * error.length());
  }

  void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("outcome", outcome.wireName());
    if (json != null) {
      out.writeFieldName("result");
      out.writeRawValue(json);
    }
    Json.optional(out, "error", error);
    news.writeFields(out);
    Json.optional(out, "hold", hold);
    if (retryAfter != null) {
      out.writeStringField("retryAfter", Forms.duration("retryAfter", retryAfter));
    }
  }
}
