package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the calls to {@code POST /v1/results} for one batch, and marks the attempts that are
 * answered. Safe for many threads.
 *
 * <p>A proxy may refuse a body that the service would take. The batch is then split in halves until
 * the parts pass. A result that is refused on its own is cut shorter and shorter, with a note that
 * says so. A cut counts only once it is answered: the next delivery starts from the whole result.
 */
final class ResultCalls {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);

  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final Result NEWS_REFUSED =
      Result.unfinished(
          Outcome.FATAL,
          "its steps or its wait were refused, by a proxy for their size or by a service that has no flows");

  /** What is sent for an attempt, which is its own result or a cut copy. */
  private record Report(Execution execution, Result result) {}

  private final WorkerSettings settings;
  private final Tempo tempo;
  private final Outage outage = new Outage("Reporting results");

  ResultCalls(WorkerSettings settings, Tempo tempo) {
    this.tempo = tempo;
    this.settings = settings;
  }

  /** Tries once to deliver the results. The caller sends those that stay unanswered again. */
  void deliver(List<Execution> batch) {
    List<Report> reports = batch.stream().map(done -> new Report(done, done.result())).toList();
    try {
      if (!send(reports)) {
        // If a request with no results is refused too, the results are not the cause.
        Reply empty = call(List.of());
        if (!empty.ok()) {
          throw new IOException(empty.detail());
        }
        // The refusal may have been a passing one, which must not cost a result its end.
        if (reports.size() > 1 || !send(reports)) {
          sendSmaller(reports);
        }
      }
    } catch (IOException e) {
      outage.failed(e.getMessage());
    }
  }

  private void sendSmaller(List<Report> refused) throws IOException {
    if (refused.size() == 1) {
      sendCut(refused.get(0).execution());
      return;
    }
    int middle = refused.size() / 2;
    for (List<Report> half :
        List.of(refused.subList(0, middle), refused.subList(middle, refused.size()))) {
      try {
        if (!send(half)) {
          sendSmaller(half);
        }
      } catch (IOException e) {
        // A proxy may hang up on one large result, which must not hold up those behind it.
        outage.failed(e.getMessage());
      }
    }
  }

  private void sendCut(Execution execution) throws IOException {
    Result whole = execution.result();
    // The first release knows no progress, and the attempt's end is worth more.
    if (!whole.news().none()
        && whole.news().steps().isEmpty()
        && whole.news().suspension() == null) {
      whole = whole.withoutNews();
      if (send(List.of(new Report(execution, whole)))) {
        return;
      }
    }
    for (int bytes = whole.textBytes(); bytes > 0; ) {
      // The last try leaves only the note.
      bytes = bytes > Result.NOTE_BYTES ? bytes / 2 : 0;
      if (send(List.of(new Report(execution, whole.cutForProxy(bytes))))) {
        if (execution.answered()) {
          log.warn("The result of {} was cut, since a proxy refused it whole", execution.attempt());
        }
        return;
      }
    }
    // Steps and children cannot be cut, and the task must not go on as if it had them.
    if (!whole.news().none() && send(List.of(new Report(execution, NEWS_REFUSED)))) {
      return;
    }
    outage.failed("a proxy refuses even the shortest report of " + execution.attempt());
  }

  /** Returns false if the body was refused, and throws if the call failed in any other way. */
  private boolean send(List<Report> reports) throws IOException {
    Reply reply = call(reports);
    // The service's own refusal counts too, so that one result which it cannot read holds up no
    // other.
    if (reply.status() == 413 || reply.status() == 400) {
      return false;
    }
    if (!reply.ok()) {
      throw new IOException(reply.detail());
    }
    Map<String, Report> unanswered = new HashMap<>(reports.size() * 2);
    reports.forEach(report -> unanswered.put(report.execution().attempt().token(), report));
    readStatuses(reply.body(), unanswered);
    outage.ended();
    return true;
  }

  private Reply call(List<Report> reports) throws IOException {
    byte[] body =
        Json.object(
            json -> {
              json.writeArrayFieldStart("results");
              for (Report report : reports) {
                json.writeStartObject();
                json.writeStringField("token", report.execution().attempt().token());
                report.result().writeFields(json);
                json.writeEndObject();
              }
              json.writeEndArray();
              if (tempo.unhurried()) {
                json.writeBooleanField("unhurried", true);
              }
            });
    return settings.transport().call(Request.batch("/v1/results", body, reports.size(), TIMEOUT));
  }

  private void readStatuses(byte[] body, Map<String, Report> unanswered) throws IOException {
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
        if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("results")) {
          while (parser.nextToken() == JsonToken.START_OBJECT) {
            readStatus(parser, unanswered);
          }
        }
      }
    }
  }

  private void readStatus(JsonParser parser, Map<String, Report> unanswered) throws IOException {
    String token = "";
    String status = "unavailable";
    for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
      parser.nextToken();
      if (field.equals("token")) {
        token = parser.getText();
      } else if (field.equals("status")) {
        status = parser.getText();
      }
    }
    Report report = status.equals("unavailable") ? null : unanswered.remove(token);
    if (report == null) {
      return;
    }
    Attempt attempt = report.execution().attempt();
    try {
      settings.listener().answered(attempt, report.result(), status.equals("accepted"));
    } catch (RuntimeException | AssertionError e) {
      log.warn("The result listener failed on {}", attempt, e);
    }
    // This comes after the listener, so that it has heard of every result when close() returns.
    report.execution().markAnswered();
  }
}
