package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.instance.PlainCassandra;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

class RosterRoutesIT {
  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http).colleague();

  @Test
  void aDrainedWorkerIsToldAtOnceGetsNoMoreTasksAndLeaves() {
    worker.submit();
    JsonNode task = worker.take();
    awaitStates("active");
    assertThat(rows("").get(0).path("running").asInt()).isEqualTo(1);

    http.post("/v1/workers/" + worker.name() + "/drain", "").expect(200);

    eventually()
        .until(
            () ->
                worker
                    .poll("'wait':'1s'," + PlainWorker.running(task))
                    .expect(200)
                    .path("retire")
                    .asBoolean());
    awaitStates("draining");
    worker.submit();
    worker.findsNothing(task);
    worker.finish(task, "succeeded");
    worker.poll("'leaving':true").expect(200);
    awaitStates("left");
    assertThat(rows("")).isEmpty();
  }

  @Test
  void aWorkerThatFallsSilentIsLost() {
    worker.poll("'wait':'0'").expect(200);
    awaitStates("active");

    http.patch("/v1/pools/" + worker.pool(), "{'lease':'1s'}").expect(200);

    awaitStates("lost");
  }

  @Test
  void anUnknownWorkerOrStateIsNamed() {
    eventually()
        .untilAsserted(
            () ->
                assertThat(http.post("/v1/workers/nobody/drain", "").problem(404))
                    .contains("nobody"));
    assertThat(http.get("/v1/workers?state=drainig").problem(400)).contains("draining");
  }

  @Test
  void theRosterComesBackFromASnapshotAndItsHistoryIsBounded() {
    try (TestService service = TestService.start(TestService.SPARE, Map.of());
        CqlSession session = PlainCassandra.connect()) {
      String pool = worker.pool();
      service.http().patch("/v1/pools/" + pool, "{'lease':'1h'}").expect(200);
      Callable<List<JsonNode>> roster =
          () -> service.http().all("/v1/workers?limit=300&pool=" + pool, "workers");
      for (int i = 1; i <= 1_000; i++) {
        new PlainWorker(service.http(), pool, "w" + i).poll("'wait':'0'").expect(200);
        if (i % 100 == 0) {
          int joined = i;
          eventually()
              .ignoreExceptionsInstanceOf(AssertionError.class)
              .until(roster, rows -> rows.size() == joined);
        }
      }
      eventually()
          .until(
              () ->
                  session.execute("SELECT sequence_nr FROM spare.registry_events").all().size()
                      < 700);

      service.restart(() -> {});

      eventually()
          .ignoreExceptionsInstanceOf(AssertionError.class)
          .until(roster, rows -> rows.size() == 1_000);
      service.http().patch("/v1/pools/" + pool, "{'lease':'1s'}").expect(200);
      eventually().until(roster, List::isEmpty);
    }
  }

  private List<JsonNode> rows(String states) {
    return http.all("/v1/workers?pool=" + worker.pool() + "&state=" + states, "workers");
  }

  private void awaitStates(String state) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(rows("active,draining,left,lost"))
                    .extracting(row -> row.path("state").asText())
                    .containsExactly(state));
  }
}
