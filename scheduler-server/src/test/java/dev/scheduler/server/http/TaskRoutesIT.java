package dev.scheduler.server.http;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.PlainWorker.running;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.Response;
import dev.scheduler.server.rig.TestService;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Getting, replacing, cancelling and retrying one task. */
class TaskRoutesIT {
  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  @Test
  void aKeysTasksRunOneAtATimeByRunAtAcrossPoolsPrioritiesAndRetriesG5() {
    String key = "'orderingKey':'" + unique("key") + "'";
    PlainWorker elsewhere = PlainWorker.inNewPool(http);
    String third = worker.submit(key, "'priority':9");
    String second = elsewhere.submit(key, "'runAt':'2020-01-02T00:00:00Z'");
    String first = worker.submit(key, "'runAt':'2020-01-01T00:00:00Z'");
    http.task(first);

    JsonNode attempt = worker.take();
    assertThat(attempt.path("id").asText()).isEqualTo(first);
    worker.findsNothing(attempt);
    worker.report(attempt, "'outcome':'failed','retryAfter':'1h'");
    assertThat(http.state(first)).isEqualTo("retrying");
    elsewhere.findsNothing();
    assertThat(worker.submit()).isEqualTo(worker.runNext());

    http.post("/v1/tasks/" + first + "/retry", "").expect(200);
    assertThat(List.of(worker.runNext(), elsewhere.runNext(), worker.runNext()))
        .containsExactly(first, second, third);
  }

  @Test
  void aReplaceRewritesAWaitingTaskUnlessItsRevisionIsOld() {
    String id = worker.submit("'delay':'1h'", "'revision':1");

    http.submit(worker.record(id, "'op':'replace'", "'revision':3", "'payload':'new'"));
    http.submit(worker.record(id, "'op':'replace'", "'revision':2", "'payload':'late'"));

    assertThat(http.events(id)).containsExactly("scheduled", "replaced", "duplicate");
    assertThat(worker.take().path("payload").asText()).isEqualTo("new");
  }

  @Test
  void aReplaceRunsAfterALiveAttemptAndStartsAFinalTaskAnewG3() {
    String id = worker.submit("'payload':1");
    JsonNode first = worker.take();

    http.submit(worker.record(id, "'op':'replace'", "'payload':2"));
    assertThat(http.state(id)).isEqualTo("running");
    worker.findsNothing(first);
    worker.finish(first, "succeeded");
    JsonNode second = worker.take();
    worker.finish(second, "succeeded");
    http.submit(worker.record(id, "'op':'replace'", "'payload':3"));

    assertThat(second.path("payload").asInt()).isEqualTo(2);
    assertThat(worker.take().path("payload").asInt()).isEqualTo(3);
  }

  @Test
  void aWaitingTaskIsCancelledAtOnceAndAgainG4() {
    String path = "/v1/tasks/" + worker.submit();

    assertThat(http.delete(path).expect(200).path("state").asText()).isEqualTo("cancelled");
    http.delete(path).expect(200);
    worker.findsNothing();
    assertThat(http.delete("/v1/tasks/nobody").problem(404)).contains("nobody", "default");
  }

  @ParameterizedTest
  @CsvSource({"failed, cancelled, 200", "succeeded, succeeded, 409"})
  void aRunningTaskThatIsCancelledEndsSoUnlessItSucceeds(String outcome, String state, int again) {
    String id = worker.submit();
    JsonNode attempt = worker.take();

    http.delete("/v1/tasks/" + id).expect(202);

    assertThat(worker.poll(running(attempt)).expect(200).path("cancel"))
        .containsExactly(attempt.path("token"));
    worker.finish(attempt, outcome);
    assertThat(http.state(id)).isEqualTo(state);
    http.delete("/v1/tasks/" + id).expect(again);
  }

  @Test
  void aRetryHurriesAWaitingTaskAndRevivesADeadOneButNoOther() {
    String retry = "/v1/tasks/" + worker.submit("'delay':'1h'") + "/retry";

    assertThat(http.post(retry, "").expect(200).path("state").asText()).isEqualTo("ready");
    JsonNode attempt = worker.take();
    assertThat(http.post(retry, "").problem(409)).contains("it is running");
    worker.finish(attempt, "fatal");
    assertThat(http.post(retry, "").expect(200).path("attempts").asInt()).isZero();
    worker.runNext();
    assertThat(http.post(retry, "").problem(409)).contains("it is succeeded");
    http.post("/v1/tasks/nobody/retry", "").problem(404);
  }

  @Test
  void aTaskThatNoWorkerTakesInTimeExpiresAndFreesItsKey() {
    String key = "'orderingKey':'" + unique("key") + "'";
    String expiring = PlainWorker.inNewPool(http).submit(key, "'expireAfter':'300ms'");
    String next = worker.submit(key);

    assertThat(worker.runNext()).isEqualTo(next);
    assertThat(http.state(expiring)).isEqualTo("expired");
  }

  @Test
  void anAmbiguousIdGivesItsCandidatesAndAnOrderingKeyPicksOne() {
    String id = worker.submit("'payload':'none'");
    http.submit(worker.record(id, "'orderingKey':'a b&c'", "'payload':'keyed'"));

    assertThat(each(http.delete("/v1/tasks/" + id).expect(409).path("candidates"), "orderingKey"))
        .containsExactlyInAnyOrder("null", "a b&c");
    assertThat(http.task(id + "?orderingKey=a+b%26c").path("payload").asText()).isEqualTo("keyed");
    assertThat(http.task(id + "?orderingKey=").path("payload").asText()).isEqualTo("none");
    assertThat(http.list("state=ready&pool=" + worker.pool())).hasSize(2);
    http.get("/v1/tasks/" + id + "?orderingKey=other").problem(404);
  }

  @Test
  void aStarSearchesEveryTenant() {
    String id = worker.submit("'tenant':'acme'", "'orderingKey':'" + unique("key") + "'");

    http.get("/v1/tasks/" + id).problem(404);
    assertThat(http.task(id + "?tenant=*").path("tenant").asText()).isEqualTo("acme");

    http.submit(worker.record(id, "'tenant':'globex'"));
    assertThat(
            each(
                http.get("/v1/tasks/" + id + "?tenant=*").expect(409).path("candidates"), "tenant"))
        .containsExactly("acme", "globex");
    assertThat(http.state(id + "?tenant=globex")).isEqualTo("ready");
  }

  @ParameterizedTest
  @CsvSource({
    "a/b, a%2Fb",
    "/, %2F",
    "x/retry, x%2Fretry",
    "., %2E",
    ".., %2e%2e",
    "../.., ..%2F..",
    "100%, 100%25",
    "%2F, %252F",
    "a+b, a+b",
    "a b, a%20b",
    "a;b=c, a;b=c",
    "a?b#c, a%3Fb%23c",
    "report@01:30Z, report@01:30Z",
    "é😀, %C3%A9%F0%9F%98%80"
  })
  void anOddIdIsFoundByItsEncodedPath(String id, String encoded) {
    http.submit(worker.record(id, "'tenant':'" + worker.pool() + "'", "'delay':'1h'"));
    String query = "?tenant=" + worker.pool();

    assertThat(http.task(encoded + query).path("id").asText()).isEqualTo(id);
    assertThat(http.post("/v1/tasks/" + encoded + "/retry" + query, "").expect(200).path("state"))
        .hasToString("\"ready\"");
  }

  @Test
  void everyErrorIsAProblemThatNamesItsCause() {
    assertThat(http.get("/v1/task").problem(404)).contains("/v1/task");
    Response wrongMethod = http.post("/v1/tasks/a", "");
    assertThat(wrongMethod.problem(405)).contains("GET", "DELETE");
    assertThat(wrongMethod.headers().firstValue("Allow")).hasValue("GET, DELETE");
    assertThat(http.get("/v1/tasks/a?tennant=b").problem(400)).contains("tennant", "tenant");
    assertThat(http.get("/v1/tasks/a?tenant=b&Tenant=c").problem(400)).contains("twice");
    assertThat(http.get("/v1/tasks/a?tenant=a%20b").problem(400)).contains("tenant");
    assertThat(http.get("/v1/tasks/a?tenant=%FF").problem(400)).isNotBlank();
    assertThat(http.get("/v1/tasks/a?stale=maybe").problem(400)).contains("stale", "maybe");
    assertThat(http.get("/v1/tasks/a%0Ab").problem(400)).contains("control");
    assertThat(http.get("/v1/tasks/" + "a".repeat(257)).problem(400)).contains("256");
    Response unparsed = http.get("/v1/tasks/" + "a".repeat(20_000));
    assertThat(unparsed.problem(414)).contains("URI");
    assertThat(unparsed.headers().firstValue("Connection")).hasValue("close");
    assertThat(http.post("/v1/tasks//retry", "").problem(400)).contains("id");
  }
}
