package dev.scheduler.server.rig;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A worker that a test moves one call at a time, as a person with curl would. */
public record PlainWorker(Http http, String pool, String name) {
  /** The only worker of a new pool. */
  public static PlainWorker inNewPool(Http http) {
    return new PlainWorker(http, TestService.unique("pool"), "worker");
  }

  public PlainWorker colleague() {
    return new PlainWorker(http, pool, TestService.unique("worker"));
  }

  /** A record for this worker's pool. Each of the fields is written as {@code 'name':value}. */
  public String record(String id, String... fields) {
    return "{'type':'t','pool':'%s','id':'%s'%s}"
        .formatted(pool, id, Stream.of(fields).map(field -> "," + field).collect(joining()));
  }

  /** Submits a task with a new id to this worker's pool, and gives the id. */
  public String submit(String... fields) {
    return http.submit(record(TestService.unique("task"), fields)).get(0);
  }

  public Response poll(String fields) {
    return http.post("/v1/pools/" + pool + "/poll", "{'worker':'" + name + "'," + fields + "}");
  }

  /** Polls with one free slot until it gets a task. */
  public JsonNode take(JsonNode... held) {
    String fields = "'slots':" + (held.length + 1) + "," + running(held);
    return eventually()
        .until(() -> poll(fields).expect(200).path("tasks"), tasks -> !tasks.isEmpty())
        .get(0);
  }

  /** Asserts that a free slot gets nothing for a moment. */
  public void findsNothing(JsonNode... held) {
    String fields = "'wait':'300ms','slots':" + (held.length + 1) + "," + running(held);
    assertThat(poll(fields).expect(200).path("tasks")).isEmpty();
  }

  public static String running(JsonNode... held) {
    return Stream.of(held)
        .map(task -> task.path("token").toString())
        .collect(joining(",", "'running':[", "]"));
  }

  /** Reports an attempt, and gives the status of the result. */
  public String report(JsonNode task, String fields) {
    return report(List.of(task), fields).get(0);
  }

  public List<String> report(Collection<JsonNode> tasks, String fields) {
    String body =
        tasks.stream()
            .map(task -> "{'token':" + task.path("token") + "," + fields + "}")
            .collect(joining(",", "{'results':[", "]}"));
    return Http.each(http.post("/v1/results", body).expect(200).path("results"), "status");
  }

  public void finish(JsonNode task, String outcome) {
    assertThat(report(task, "'outcome':'" + outcome + "'")).isEqualTo("accepted");
  }

  /** Takes the next task, lets it succeed, and gives its id. */
  public String runNext() {
    JsonNode task = take();
    finish(task, "succeeded");
    return task.path("id").asText();
  }

  public List<String> runNext(int count) {
    return Stream.generate(this::runNext).limit(count).toList();
  }
}
