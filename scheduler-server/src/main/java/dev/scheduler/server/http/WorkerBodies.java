package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the bodies of the worker protocol. */
final class WorkerBodies {
  private static final List<String> POLL =
      List.of("worker", "slots", "running", "wait", "sequence", "types", "leaving");
  private static final List<String> RESULTS = List.of("results");
  private static final List<String> RESULT =
      List.of("token", "outcome", "result", "error", "retryAfter");
  private static final List<String> OUTCOMES = List.of("succeeded", "failed", "fatal", "released");
  private static final long DEFAULT_WAIT_MS = 5_000;
  private static final int MOST_SLOTS = 100_000;

  /** Leaves room within the limit for the words that say that it was cut. */
  private static final int KEPT_BYTES = Limits.RESULT_BYTES - 128;

  /** A poll, and those of its tokens that this service never made. */
  record PollBody(Poll poll, List<String> foreignTokens) {}

  record Reported(String token, Outcome outcome) {}

  private WorkerBodies() {}

  static PollBody readPoll(JsonBody in, int partitions) throws IOException {
    String worker = null;
    int slots = 1;
    List<String> listed = List.of();
    long waitMs = DEFAULT_WAIT_MS;
    Long sequence = null;
    Set<String> types = null;
    boolean leaving = false;
    in.beginObject();
    for (String field = in.nextPresent(POLL); field != null; field = in.nextPresent(POLL)) {
      switch (field) {
        case "worker" -> worker = in.text();
        case "slots" -> slots = (int) in.number(0, MOST_SLOTS);
        case "running" -> listed = in.list(JsonBody::text);
        case "wait" -> waitMs = in.durationMs();
        case "sequence" -> sequence = in.number(0, Long.MAX_VALUE);
        case "types" -> types = Set.copyOf(in.list(JsonBody::text));
        default -> leaving = in.flag();
      }
    }
    if (worker == null) {
      throw Problem.badRequest("worker is required: a name that is unique to the process");
    }
    String name = worker;
    Problem.checking("worker", () -> Names.checkName("worker", name));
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
        new Poll(worker, slots, running, waitMs, sequence, types, leaving), foreign);
  }

  static List<Reported> readResults(JsonBody in) throws IOException {
    List<Reported> results = null;
    in.beginObject();
    while (in.nextPresent(RESULTS) != null) {
      results = in.list(WorkerBodies::readResult);
    }
    if (results == null) {
      throw Problem.badRequest("results is required: an array of {\"token\",\"outcome\"}");
    }
    return results;
  }

  static @Nullable Token token(String text, int partitions) {
    Token token = Token.parse(text);
    return token == null || token.partition() < 0 || token.partition() >= partitions ? null : token;
  }

  private static Reported readResult(JsonBody in) throws IOException {
    String token = null;
    Event event = null;
    Bytes result = null;
    String error = null;
    Long retryAfterMs = null;
    in.beginObject();
    for (String field = in.nextPresent(RESULT); field != null; field = in.nextPresent(RESULT)) {
      switch (field) {
        case "token" -> token = in.text();
        case "outcome" -> event = event(Spelling.of("outcome", in.text(), OUTCOMES));
        case "result" -> result = result(in.raw());
        case "error" -> error = cut(in.isText() ? in.text() : in.raw());
        default -> retryAfterMs = in.isText() && in.text().isEmpty() ? null : in.durationMs();
      }
    }
    if (token == null || event == null) {
      throw Problem.badRequest(
          "each result needs "
              + (token == null ? "a token" : "an outcome: " + String.join(", ", OUTCOMES)));
    }
    return new Reported(token, new Outcome(event, true, result, error, retryAfterMs));
  }

  private static Event event(String outcome) {
    return switch (outcome) {
      case "succeeded" -> Event.SUCCEEDED;
      case "failed" -> Event.FAILED;
      case "fatal" -> Event.FATAL;
      default -> Event.RELEASED;
    };
  }

  /** A part of a JSON value is no JSON, so a result that is too long becomes a string. */
  private static Bytes result(String json) {
    Bytes whole = Bytes.utf8(json);
    if (whole.length() <= Limits.RESULT_BYTES) {
      return whole;
    }
    for (int keptBytes = KEPT_BYTES; ; keptBytes -= keptBytes / 8) {
      char[] escaped = JsonStringEncoder.getInstance().quoteAsString(cut(whole, keptBytes));
      Bytes quoted = Bytes.utf8('"' + new String(escaped) + '"');
      if (quoted.length() <= Limits.RESULT_BYTES) {
        return quoted;
      }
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
