package dev.scheduler.server.http;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.PlainWorker.running;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.Response;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The worker protocol, call by call. */
class WorkerRoutesIT {
  private static final String AT_ONCE = "'retry':{'backoff':'1ms'}";

  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);
  private final String pool = "/v1/pools/" + worker.pool();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"z\": 1.10, \"a\" : [ 1E400,\n-0.0 ],\"z\":12345678901234567890123}",
        "\"é😀 \\u00e9 \\ud83d \\/ \\\" \\n\"",
        "\"\"",
        "0.10",
        "-12",
        "true",
        "null"
      })
  void aPayloadAndAResultComeOutByteForByte(String value) {
    String id = unique("task");
    String record = Http.json(worker.record(id, "'payload': VALUE ")).replace("VALUE", value);
    http.raw("POST", "/v1/tasks", BodyPublishers.ofString(record)).expect(202);

    Response poll = worker.poll("'wait':'10s'");
    String results =
        "\uFEFF{\"results\":[{\"outcome\":\"succeeded\",\"token\":%s,\"result\":%s}]}"
            .formatted(poll.expect(200).at("/tasks/0/token"), value);
    http.raw("POST", "/v1/results", BodyPublishers.ofString(results)).expect(200);

    assertThat(poll.body()).contains("\"payload\":" + value + ",");
    assertThat(http.get("/v1/tasks/" + id).body())
        .contains("\"payload\":" + value + ",", "\"result\":" + value + ",");
  }

  @Test
  void aLongResultOrErrorIsCutAndMarkedAndTheOutcomeStillCounts() {
    String text = "é😀".repeat(20_000);
    String succeeded = worker.submit();
    worker.report(worker.take(), "'outcome':'succeeded','result':['" + text + "']");
    String dead = worker.submit();
    worker.report(worker.take(), "'outcome':'fatal','error':'" + text + "'");

    String plain = worker.submit();
    worker.report(worker.take(), "'outcome':'succeeded','result':'" + text + "'");

    assertThat(http.task(plain).path("result").asText()).startsWith("é😀").contains("120000 bytes");
    assertThat(List.of(http.state(succeeded), http.state(dead)))
        .containsExactly("succeeded", "dead");
    assertThat(List.of(http.task(succeeded).path("result"), http.task(dead).path("error")))
        .extracting(JsonNode::asText)
        .allSatisfy(
            kept -> {
              assertThat(kept).contains("é😀é😀", "[cut").doesNotContain("\uFFFD");
              assertThat(kept.getBytes(UTF_8).length).isBetween(50_000, 64 * 1024);
            });
  }

  @Test
  void aResultSentAgainIsAcceptedAgainAndAnUnknownTokenIsStaleG4() {
    String id = worker.submit();
    JsonNode attempt = worker.take();
    worker.finish(attempt, "succeeded");
    worker.finish(attempt, "succeeded");

    Response unknown = http.post("/v1/results", "{'results':[{'token':'x','outcome':'failed'}]}");

    assertThat(each(unknown.expect(200).path("results"), "status")).containsExactly("stale");
    assertThat(worker.poll("'wait':'0','running':['x']").expect(200).path("cancel"))
        .hasToString("[\"x\"]");
    assertThat(http.events(id)).containsExactly("scheduled", "started", "succeeded");
  }

  @Test
  void aLostWorkersAttemptIsRetriedAndItsLateResultIsStaleG3() {
    http.patch(pool, "{'lease':'1s'}").expect(200);
    String id = worker.submit(AT_ONCE);
    JsonNode first = worker.take();

    PlainWorker other = worker.colleague();
    JsonNode second = other.take();

    assertThat(second.path("attempt").asInt()).isEqualTo(2);
    assertThat(worker.report(first, "'outcome':'succeeded'")).isEqualTo("stale");
    other.finish(second, "succeeded");
    assertThat(worker.poll(running(first)).expect(200).path("cancel"))
        .containsExactly(first.path("token"));
    assertThat(http.events(id))
        .containsExactly("scheduled", "started", "lost", "started", "succeeded");
  }

  @Test
  void aLostReplyIsHandedOutOnceMoreWithTheSameTokenAndThenFails() {
    worker.submit(AT_ONCE);
    JsonNode lost = worker.take();

    assertThat(worker.take()).isEqualTo(lost);

    JsonNode next = worker.take();
    assertThat(next.path("attempt").asInt()).isEqualTo(2);
    assertThat(next.path("token")).isNotEqualTo(lost.path("token"));
  }

  @Test
  void aTaskThatFallsDueForADroppedPollIsHandedToTheNextOne() throws IOException {
    URI url = URI.create(http.url().get());
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      String body = Http.json("{'worker':'worker','wait':'10s'}");
      String request =
          "POST %s/poll HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(pool, url.getAuthority(), body.length(), body);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      awaitSlots(1);
    }
    String id = worker.submit();
    http.awaitState(id, "running");

    assertThat(worker.runNext()).isEqualTo(id);
    assertThat(http.events(id)).containsExactly("scheduled", "started", "succeeded");
  }

  @Test
  void anAttemptPastItsTimeoutIsNamedToStopAndRetried() {
    String id = worker.submit("'timeout':'300ms'", "'retry':{'backoff':'1h'}");
    JsonNode attempt = worker.take();

    assertThat(worker.poll("'wait':'10s'," + running(attempt)).expect(200).path("cancel"))
        .containsExactly(attempt.path("token"));
    assertThat(http.state(id)).isEqualTo("retrying");
  }

  @Test
  void aReleasedTaskComesBackWithNoAttemptUsed() {
    worker.submit("'retry':{'maxAttempts':1}");
    worker.finish(worker.take(), "released");

    assertThat(worker.take().path("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void aPollWithALowerSequenceIsRefusedAndChangesNothing() {
    String id = worker.submit();
    JsonNode attempt = worker.take();
    worker.poll("'wait':'0','slots':3,'sequence':7," + running(attempt)).expect(200);

    assertThat(worker.poll("'wait':'0','slots':1,'sequence':6").problem(409)).contains("7");

    assertThat(http.get(pool).expect(200).path("slots").asInt()).isEqualTo(3);
    worker.finish(attempt, "succeeded");
    assertThat(http.task(id).path("attempts").asInt()).isEqualTo(1);
  }

  @Test
  void aNewerPollEndsTheOlderOne() {
    CompletableFuture<Response> older =
        CompletableFuture.supplyAsync(() -> worker.poll("'wait':'10s'"));
    awaitSlots(1);

    worker.poll("'wait':'0','slots':0").expect(200);
    worker.submit();

    assertThat(older.join().expect(200).path("tasks")).isEmpty();
  }

  @Test
  void aWorkerThatListsItsTypesGetsNoOther() {
    String other = worker.submit("'priority':9");
    List<String> wanted = http.submit("{'type':'resize','pool':'" + worker.pool() + "'}");

    JsonNode reply = worker.poll("'slots':5,'wait':'10s','types':['resize','crop']").expect(200);

    assertThat(each(reply.path("tasks"), "id")).isEqualTo(wanted);
    assertThat(http.state(other)).isEqualTo("ready");
  }

  @Test
  void aLeavingWorkerGetsNothingAndWhatItDroppedGoesToAnother() {
    String dropped = worker.submit(AT_ONCE);
    worker.poll("'wait':'0'," + running(worker.take())).expect(200);
    String waiting = worker.submit();
    http.task(waiting);

    assertThat(worker.poll("'slots':5,'leaving':true").expect(200).path("tasks")).isEmpty();

    awaitSlots(0);
    assertThat(worker.colleague().runNext(2)).containsExactlyInAnyOrder(dropped, waiting);
  }

  @Test
  void aPausedPoolHoldsItsReadyTasksUntilTheSettingIsRemoved() {
    http.patch(pool, "{'paused':true}").expect(200);
    String id = worker.submit();
    eventually().until(() -> http.get(pool).expect(200).path("ready").asInt() == 1);
    worker.findsNothing();

    http.patch(pool, "{'paused':null}").expect(200);

    assertThat(worker.runNext()).isEqualTo(id);
  }

  @Test
  void aWrongBodyIsRefusedWithItsField() {
    assertThat(http.post(pool + "/poll", "{}").problem(400)).contains("worker is required");
    assertThat(http.post(pool + "/poll", "").problem(400)).contains("JSON object");
    assertThat(http.post(pool + "/poll", "{'worker':'a b'}").problem(400)).contains("worker");
    assertThat(http.post("/v1/pools/.a/poll", "{'worker':'a'}").problem(400)).contains("pool");
    assertThat(worker.poll("'slot':1").problem(400)).contains("the nearest is slots");
    assertThat(worker.poll("'slots':-1").problem(400)).contains("slots");
    assertThat(worker.poll("'wait':5").problem(400)).contains("wait");
    assertThat(worker.poll("'running':[").problem(400)).contains("not valid JSON");
    assertThat(http.post("/v1/results", "{'results':[{'token':'x','outcome':'ok'}]}").problem(400))
        .contains("outcome", "ok");
    assertThat(http.patch(pool, "{'lease':'1ms'}").problem(400)).contains("lease must be from 1s");
  }

  private void awaitSlots(int slots) {
    eventually().until(() -> http.get(pool).expect(200).path("slots").asInt() == slots);
  }
}
