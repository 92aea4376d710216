package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Lists and bulk actions. */
class ListRoutesIT {
  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);
  private final String inPool = "pool=" + worker.pool();

  @Test
  void eachStateListsItsTasksAndOpenOnesComeBeforeTheNewestFinalOnes() {
    String succeeded = worker.submit();
    worker.runNext();
    String dead = worker.submit();
    worker.finish(worker.take(), "fatal");
    String retrying = worker.submit("'runAt':'2020-01-01T00:00Z'", "'retry':{'backoff':'1h'}");
    worker.finish(worker.take(), "failed");
    String running = worker.submit("'runAt':'2021-01-01T00:00Z'");
    worker.take();
    String expired = worker.submit("'runAt':'2020-01-01T00:00Z'", "'expireAfter':'1s'");
    String cancelled = worker.submit("'delay':'1h'");
    http.task(expired);
    http.delete("/v1/tasks/" + cancelled).expect(200);
    String scheduled = worker.submit("'delay':'1h'");
    String ready = worker.submit();

    Map.of(
            "scheduled", scheduled,
            "ready", ready,
            "running", running,
            "retrying", retrying,
            "succeeded", succeeded,
            "dead", dead,
            "cancelled", cancelled,
            "expired", expired)
        .forEach(
            (state, id) -> assertThat(http.list(inPool + "&state=" + state)).containsExactly(id));
    assertThat(http.list(inPool + "&limit=3"))
        .containsExactly(retrying, running, ready, scheduled, cancelled, expired, dead, succeeded);
    assertThat(http.list(inPool + "&state=Dead&state=ready")).containsExactly(ready, dead);
  }

  @Test
  void eachFilterNarrowsOpenAndFinalTasksAlike() {
    String name = worker.pool();
    String ofTenant = worker.submit("'tenant':'" + name + "'");
    String ofKey = worker.submit("'orderingKey':'" + name + "'");
    String behindKey = worker.submit("'orderingKey':'" + name + "'");
    String ofType = http.submit("{'type':'" + name + "','pool':'" + name + "'}").get(0);

    for (String state : List.of("ready", "cancelled")) {
      String query = "state=" + state + "&";
      assertThat(http.list(query + "tenant=" + name)).containsExactly(ofTenant);
      assertThat(http.list(query + "type=" + name)).containsExactly(ofType);
      assertThat(http.list(query + "ordering_key=" + name))
          .containsExactlyInAnyOrder(ofKey, behindKey);
      assertThat(http.list(query + "tenant=*&" + inPool)).hasSize(4);
      bulk("'action':'cancel'");
    }
  }

  @Test
  void timesFilterOpenTasksByRunAtAndFinalOnesByTheirEnd() {
    String old = worker.submit("'runAt':'2020-01-01T10:00Z'");
    String recent = worker.submit("'runAt':'" + Instant.now().minusSeconds(60) + "'");
    String far = worker.submit("'runAt':'2100-01-01T00:00Z'");

    assertThat(http.list(inPool + "&lateBy=1h")).containsExactly(old);
    assertThat(http.list(inPool + "&lateBy=30s")).containsExactly(old, recent);
    assertThat(http.list(inPool + "&from=2020-01-01T10:00:00.001Z")).containsExactly(recent, far);
    assertThat(http.list(inPool + "&to=2020-01-01T11:00:01+01:00")).containsExactly(old);

    http.delete("/v1/tasks/" + old).expect(200);
    assertThat(http.list(inPool + "&to=2021-01-01T00:00Z")).isEmpty();
    assertThat(http.list(inPool + "&state=cancelled&from=2021-01-01T00:00Z")).containsExactly(old);
  }

  @Test
  void cursorsLeadThroughEveryTaskOnceInTheOrderOfRunAt() {
    Instant start = Instant.parse("2100-01-01T00:00:00Z");
    List<String> ids =
        http.submit(
            IntStream.range(0, 500)
                .mapToObj(
                    i ->
                        worker.record(
                            unique("task"), "'runAt':'" + start.minusSeconds(i / 4) + "'"))
                .collect(joining("\n")));

    List<JsonNode> listed = http.all("/v1/tasks?limit=37&" + inPool, "tasks");

    assertThat(listed)
        .extracting(task -> task.path("id").asText())
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(listed).extracting(task -> task.path("runAt").asText()).isSorted();
    assertThat(http.get("/v1/tasks?" + inPool).expect(200).path("tasks")).hasSize(100);
  }

  @Test
  void aBulkActionTakesTenThousandAtATimeAndADryRunChangesNothing() {
    String record = "{'type':'t','delay':'1h','pool':'" + worker.pool() + "'}";
    http.submit(record.repeat(10_000));
    http.submit(record.repeat(5));
    String bystander = PlainWorker.inNewPool(http).submit("'delay':'1h'");
    eventually().until(() -> http.get("/v1/tasks/" + bystander).status() == 200);

    assertThat(bulk("'action':'cancel','dryRun':true")).containsExactly(10_000, 5);
    assertThat(http.list("state=cancelled&" + inPool)).isEmpty();

    assertThat(bulk("'action':'cancel'")).containsExactly(10_000, 5);
    assertThat(http.list("state=scheduled&" + inPool)).isEmpty();
    assertThat(http.state(bystander)).isEqualTo("scheduled");
  }

  @Test
  void aBulkRetryRevivesDeadTasksAndLeavesSucceededOnes() {
    String dead = worker.submit();
    worker.finish(worker.take(), "fatal");
    String succeeded = worker.submit();
    worker.runNext();

    assertThat(bulk("'action':'retry'")).containsExactly(1);

    assertThat(worker.runNext()).isEqualTo(dead);
    assertThat(http.events(succeeded)).doesNotContain("retried");
  }

  @Test
  void aWrongFilterOrCursorIsRefusedAndNeverMatchesEverything() {
    assertThat(http.get("/v1/tasks?state=expird").problem(400)).contains("the nearest is expired");
    assertThat(http.get("/v1/tasks?from=yesterday").problem(400)).contains("from");
    assertThat(http.get("/v1/tasks?limit=0").problem(400)).contains("limit");
    assertThat(http.get("/v1/tasks?cursor=AAAA").problem(400)).contains("cursor");
    assertThat(http.post("/v1/bulk", "{'action':'cancel'}").problem(400)).contains("filter");
    assertThat(http.post("/v1/bulk", "{'action':'cancel','filter':{'pool':''}}").problem(400))
        .contains("pool is empty");
    assertThat(http.post("/v1/bulk", "{'action':'cancel','filter':{'pol':'a'}}").problem(400))
        .contains("the nearest is pool");
  }

  /** Acts on the whole pool, and gives the count of each call. */
  private List<Integer> bulk(String fields) {
    List<Integer> counts = new ArrayList<>();
    String cursor = "null";
    do {
      String body =
          "{%s,'filter':{'pool':'%s'},'cursor':%s}".formatted(fields, worker.pool(), cursor);
      JsonNode reply = http.post("/v1/bulk", body).expect(200);
      counts.add(reply.path("count").asInt());
      cursor = reply.path("cursor").toString();
    } while (!cursor.equals("null"));
    return counts;
  }
}
