package dev.scheduler.client;

import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a running attempt's calls on its handler's thread. */
record ServiceFlowCalls(Transport transport) implements FlowCalls {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** Outlasts the restart of an instance. After that the attempt fails, and is retried. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  @Override
  public Status report(Attempt attempt, News news) {
    byte[] body =
        Json.object(
            json -> {
              json.writeArrayFieldStart("results");
              json.writeStartObject();
              json.writeStringField("token", attempt.token());
              json.writeStringField("outcome", "running");
              news.writeFields(json);
              json.writeEndObject();
              json.writeEndArray();
            });
    try {
      Reply reply = transport.call(Request.post("/v1/results", body, TIMEOUT));
      if (reply.status() == 400 || reply.status() == 413) {
        LoggerFactory.getLogger(Worker.class)
            .warn("The steps or the progress of {} are refused: {}", attempt, reply.detail());
        return Status.REFUSED;
      }
      List<String> answers =
          reply.ok()
              ? Json.items(Json.fields(reply.text()).getOrDefault("results", "[]"))
              : List.of();
      String status = answers.isEmpty() ? null : Json.string(Json.fields(answers.get(0)), "status");
      return "accepted".equals(status)
          ? Status.ACCEPTED
          : "stale".equals(status) ? Status.STALE : Status.UNAVAILABLE;
    } catch (NoAnswerException | UncheckedIOException e) {
      return Status.UNAVAILABLE;
    }
  }

  @Override
  public String inputs(Attempt attempt, String step, @Nullable String cursor) {
    Map<String, String> query = new LinkedHashMap<>(Map.of("step", step, "limit", "1000"));
    if (cursor != null) {
      query.put("cursor", cursor);
    }
    try {
      Reply reply =
          transport.callPatiently(
              Request.ofAttempt(
                  "/v1/tasks/" + Request.segment(attempt.id()) + "/inputs" + Request.query(query),
                  attempt.token()),
              PATIENCE,
              true);
      if (!reply.ok()) {
        throw new SchedulerException(reply);
      }
      return reply.text();
    } catch (NoAnswerException e) {
      throw new SchedulerException(0, e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SchedulerException(0, "interrupted while reading inputs", e);
    }
  }
}
