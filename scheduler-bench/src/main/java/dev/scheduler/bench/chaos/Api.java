package dev.scheduler.bench.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Rejection;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The service's HTTP routes. Each call begins at an instance chosen at random. */
final class Api {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private final List<Transport> instances;
  private final Deployment deployment;

  Api(Deployment deployment) {
    this.deployment = deployment;
    instances =
        IntStream.range(0, Deployment.INSTANCES)
            .mapToObj(index -> new Transport(deployment.urls(index).subList(0, 1), null))
            .toList();
  }

  /** Makes a call that must succeed. */
  JsonNode require(String method, String target, String body) {
    byte[] bytes = body.isEmpty() ? null : body.getBytes(UTF_8);
    Optional<Reply> reply = insist(new Request(method, target, bytes, TIMEOUT), PATIENCE);
    if (reply.isEmpty() || !reply.get().ok()) {
      throw new BenchException(
          method + " " + target + ": " + reply.map(Reply::detail).orElse("no answer"));
    }
    return parse(reply.get());
  }

  /** Submits records in one request, and says whether the service acknowledged them. */
  boolean submit(List<String> records) {
    byte[] body = String.join("\n", records).getBytes(UTF_8);
    return insist(Request.post("/v1/tasks", body, TIMEOUT), PATIENCE).filter(Reply::ok).isPresent();
  }

  /** Asks one instance once, whatever state it is in. */
  Cancel cancel(Plan task, Cancel asked) {
    try {
      Reply reply =
          instances.get(anyInstance()).call(Request.of("DELETE", target(task, "", asked.stale())));
      int attempts = reply.ok() ? parse(reply).path("attempts").asInt() : 0;
      return new Cancel(asked.asked(), asked.stale(), Time.nowMicros(), reply.status(), attempts);
    } catch (NoAnswerException e) {
      return asked;
    }
  }

  boolean makeDue(Plan task) {
    return insist(Request.of("POST", target(task, "/retry", false)), Duration.ZERO)
        .filter(Reply::ok)
        .isPresent();
  }

  /** The stored task, or nothing if no instance could say. */
  Optional<Stored> read(Plan task, Duration patience) {
    long asked = Time.nowMicros();
    return insist(Request.of("GET", target(task, "", false)), patience)
        .filter(reply -> reply.ok() || reply.status() == 404)
        .map(reply -> reply.ok() ? stored(parse(reply), asked) : Stored.absent(asked));
  }

  /** All the tasks that a query lists. */
  List<JsonNode> tasks(String query) {
    List<JsonNode> all = new ArrayList<>();
    String cursor = "";
    do {
      JsonNode page = require("GET", "/v1/tasks?limit=1000&" + query + "&cursor=" + cursor, "");
      page.path("tasks").forEach(all::add);
      cursor = page.path("cursor").asText("");
    } while (!cursor.isEmpty());
    return all;
  }

  List<Rejection> rejections() {
    List<Rejection> all = new ArrayList<>();
    Map<String, String> query = new HashMap<>(Map.of("limit", "1000"));
    while (true) {
      JsonNode page = require("GET", "/v1/rejections" + Request.query(query), "");
      for (JsonNode entry : page.path("rejections")) {
        all.add(
            new Rejection(
                micros(entry.path("at")),
                entry.path("partition").asInt(),
                entry.path("reason").asText()));
      }
      if (!page.path("cursor").isTextual()) {
        return all;
      }
      query.put("cursor", page.path("cursor").asText());
    }
  }

  private Optional<Reply> insist(Request request, Duration patience) {
    try {
      return Optional.of(
          new Transport(deployment.urls(anyInstance()), null)
              .callPatiently(request, patience, true));
    } catch (NoAnswerException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  private static int anyInstance() {
    return ThreadLocalRandom.current().nextInt(Deployment.INSTANCES);
  }

  private static String target(Plan task, String action, boolean stale) {
    Map<String, String> query = new HashMap<>(Map.of("tenant", task.tenant()));
    // With an empty key the call goes to the one partition that can have the task.
    query.put("orderingKey", task.key());
    if (stale) {
      query.put("stale", "true");
    }
    return "/v1/tasks/" + Request.segment(task.id()) + action + Request.query(query);
  }

  /** The words repeat from task to task, and a long run holds very many tasks. */
  private static Stored stored(JsonNode task, long asked) {
    List<Stored.Entry> history =
        task.path("history")
            .valueStream()
            .map(
                entry ->
                    new Stored.Entry(
                        micros(entry.path("at")),
                        entry.path("event").asText().intern(),
                        entry.path("instance").asText().intern(),
                        entry.path("attempt").asInt(),
                        entry.path("worker").asText().intern(),
                        entry.path("detail").asText().intern()))
            .toList();
    return new Stored(
        asked,
        task.path("state").asText().intern(),
        task.path("payload").asText().intern(),
        task.path("result").asText(),
        micros(task.path(task.hasNonNull("nextAttemptAt") ? "nextAttemptAt" : "runAt")),
        history);
  }

  private static long micros(JsonNode time) {
    return Instant.parse(time.asText()).toEpochMilli() * 1_000;
  }

  private static JsonNode parse(Reply reply) {
    try {
      return JSON.readTree(reply.body());
    } catch (IOException e) {
      throw new BenchException("the service's answer is not JSON", e);
    }
  }
}
