package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.settings.Section;
import dev.scheduler.server.access.Caller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the bodies of the worker protocol. */
final class WorkerBodies {

  private static final List<String> OUTCOMES =
      List.of("succeeded", "failed", "fatal", "released", "running", "suspended");
  private static final long DEFAULT_WAIT_MS = 5_000;
  private static final int MOST_SLOTS = 100_000;
  private static final int MOST_AHEAD = 1_000;

  /**
   * How much of a long result or error is kept. The rest of the limit is for the note of the cut.
   */
  private static final int KEPT_BYTES = Limits.RESULT_BYTES - 128;

  /** A poll, and those of its tokens that this service never made. */
  record PollBody(Poll poll, List<String> foreignTokens) {}

  /** A result. It is null if this service never made its token. */
  record Reported(String token, Call.@Nullable Result result, @Nullable Section hold) {}

  record Results(List<Reported> results, boolean unhurried) {}

  record PollJson(
      @Nullable String worker,
      @Nullable Long slots,
      @Nullable List<String> running,
      @JsonProperty("wait") @Nullable Duration patience,
      @Nullable Long sequence,
      @Nullable List<String> types,
      @Nullable Boolean leaving,
      @Nullable Long ahead) {}

  record ResultsJson(@Nullable List<ResultJson> results, @Nullable Boolean unhurried) {}

  record ResultJson(
      @Nullable String token,
      @Nullable String outcome,
      @Nullable Bytes result,
      BodyValues.@Nullable AnyText error,
      @BodyValues.BlankIsAbsent @Nullable Duration retryAfter,
      @Nullable Bytes steps,
      @Nullable Bytes progress,
      @JsonProperty("wait") @Nullable Bytes suspension,
      @BodyValues.BlankIsAbsent @Nullable String hold) {}

  private WorkerBodies() {}

  static PollBody readPoll(byte[] body, int partitions) {
    PollJson given = JsonBody.read(body, PollJson.class);
    long slots = requireNonNullElse(given.slots(), 1L);
    Problem.expect(slots >= 0 && slots <= MOST_SLOTS, "slots", "from 0 to " + MOST_SLOTS);
    long ahead = requireNonNullElse(given.ahead(), 0L);
    Problem.expect(ahead >= 0 && ahead <= MOST_AHEAD, "ahead", "from 0 to " + MOST_AHEAD);
    Problem.expect(
        given.sequence() == null || given.sequence() >= 0,
        "sequence",
        "from 0 to " + Long.MAX_VALUE);
    String worker = given.worker();
    if (worker == null) {
      throw Problem.badRequest("worker is required: a name that is unique to the process");
    }
    Problem.checking("worker", () -> Names.checkName("worker", worker));
    List<String> listed = requireNonNullElse(given.running(), List.of());
    Set<Token> running = new HashSet<>(2 * listed.size());
    List<String> foreign = new ArrayList<>();
    for (String text : listed) {
      Token token = token(text, partitions);
      if (token == null) {
        foreign.add(text);
      } else {
        running.add(token);
      }
    }
    return new PollBody(
        new Poll(
            worker,
            (int) slots,
            running,
            given.patience() == null ? DEFAULT_WAIT_MS : given.patience().toMillis(),
            given.sequence(),
            given.types() == null ? null : Set.copyOf(given.types()),
            requireNonNullElse(given.leaving(), false),
            null,
            (int) ahead),
        foreign);
  }

  static Results readResults(byte[] body, int partitions, Caller caller) {
    ResultsJson given = JsonBody.read(body, ResultsJson.class);
    List<ResultJson> results = given.results();
    if (results == null) {
      throw Problem.badRequest("results is required: an array of {\"token\",\"outcome\"}");
    }
    return new Results(
        results.stream().map(result -> reported(result, partitions, caller)).toList(),
        requireNonNullElse(given.unhurried(), false));
  }

  static @Nullable Token token(String text, int partitions) {
    Token token = Token.parse(text);
    return token == null || token.partition() < 0 || token.partition() >= partitions ? null : token;
  }

  private static Reported reported(ResultJson given, int partitions, Caller caller) {
    String token = given.token();
    Event event =
        given.outcome() == null ? null : event(Spelling.of("outcome", given.outcome(), OUTCOMES));
    if (token == null || event == null) {
      throw Problem.badRequest(
          "each result needs "
              + (token == null ? "a token" : "an outcome: " + String.join(", ", OUTCOMES)));
    }
    Token parsed = token(token, partitions);
    if (parsed == null) {
      return new Reported(token, null, null);
    }
    Outcome outcome =
        new Outcome(
            event,
            true,
            given.result() == null ? null : result(given.result()),
            given.error() == null ? null : cut(given.error().text()),
            given.retryAfter() == null ? null : given.retryAfter().toMillis());
    return new Reported(
        token,
        new Call.Result(
            parsed, outcome, NewsBodies.read(given, event, parsed.key().tenant(), caller)),
        hold(given));
  }

  private static @Nullable Section hold(ResultJson given) {
    if (given.hold() == null) {
      return null;
    }
    Section section =
        Spelling.of("hold", given.hold(), List.of("tenant", "type")).equals("tenant")
            ? Section.TENANTS
            : Section.TYPES;
    if (given.retryAfter() == null) {
      throw Problem.badRequest("hold needs retryAfter, which says for how long");
    }
    return section;
  }

  private static Event event(String outcome) {
    return switch (outcome) {
      case "succeeded" -> Event.SUCCEEDED;
      case "failed" -> Event.FAILED;
      case "fatal" -> Event.FATAL;
      case "running" -> Event.PROGRESSED;
      case "suspended" -> Event.SUSPENDED;
      default -> Event.RELEASED;
    };
  }

  /** A part of a JSON value is no JSON, so a result that is too long becomes a string. */
  private static Bytes result(Bytes json) {
    // Decoding replaces any bytes that are not UTF-8, which would spoil the replies that show them.
    Bytes whole = Bytes.utf8(json.text());
    if (whole.length() <= Limits.RESULT_BYTES) {
      return whole;
    }
    // A result that is a string already is cut as its text, so that it is not quoted twice.
    Bytes text = whole.array()[0] == '"' ? Bytes.utf8(unquote(whole)) : whole;
    for (int keptBytes = KEPT_BYTES; ; keptBytes -= keptBytes / 8) {
      char[] escaped =
          JsonStringEncoder.getInstance()
              .quoteAsString(text.length() <= keptBytes ? text.text() : cut(text, keptBytes));
      Bytes quoted = Bytes.utf8('"' + new String(escaped) + '"');
      if (quoted.length() <= Limits.RESULT_BYTES) {
        return quoted;
      }
    }
  }

  private static String unquote(Bytes string) {
    try (JsonParser parser = Json.MAPPER.createParser(string.array())) {
      return parser.nextTextValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String cut(String text) {
    Bytes whole = Bytes.utf8(text);
    return whole.length() <= Limits.RESULT_BYTES ? text : cut(whole, KEPT_BYTES);
  }

  private static String cut(Bytes whole, int keptBytes) {
    int end = keptBytes;
    while ((whole.array()[end] & 0xC0) == 0x80) {
      end--;
    }
    return new String(whole.array(), 0, end, UTF_8)
        + "… [cut: truncated from "
        + whole.length()
        + " bytes]";
  }
}
