package dev.scheduler.server.http;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flows as a worker and a caller see them, call by call. */
class FlowRoutesIT {
  private final Http http = TestService.shared().http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    'outcome':'suspended'                                                   | needs a wait
    'outcome':'succeeded','wait':{'step':'s','for':'1s'}                    | needs the outcome suspended
    'outcome':'suspended','wait':{'step':'s'}                               | waits for nothing
    'outcome':'suspended','wait':{'for':'1s'}                               | step is required
    'outcome':'suspended','wait':{'step':'s','for':'soon'}                  | for
    'outcome':'suspended','wait':{'step':'s','signls':['a']}                | signals
    'outcome':'suspended','wait':{'step':'s','children':[],'signals':['a']} | both children and signals
    'outcome':'suspended','wait':{'step':'s','children':[{'type':'t'},{}]}  | child 2
    'outcome':'suspended','wait':{'step':'s','children':[{'type':'t','tenant':'other'}]} | tenant
    'outcome':'running','steps':[1]                                         | steps
    'outcome':'running','steps':{'big':'LARGE'}                             | 64 KiB
    'outcome':'running','progress':'LARGE'                                  | 1 KiB
    """)
  void aBadResultMakesItsTaskDeadAndTheOthersOfTheCallCount(String fields, String cause) {
    String bad = worker.submit();
    JsonNode first = worker.take();
    String good = worker.submit();
    JsonNode second = worker.take(first);

    JsonNode receipts =
        http.post(
                "/v1/results",
                "{'results':[{'token':%s,%s},{'token':%s,'outcome':'succeeded'}]}"
                    .formatted(
                        first.path("token"),
                        fields.replace("LARGE", "x".repeat(70_000)),
                        second.path("token")))
            .expect(200);

    assertThat(Http.each(receipts.path("results"), "status"))
        .containsExactly("accepted", "accepted");
    assertThat(http.state(bad)).isEqualTo("dead");
    assertThat(http.task(bad).path("error").asText()).contains(cause);
    assertThat(http.state(good)).isEqualTo("succeeded");
    worker.findsNothing();
  }

  @Test
  void aParentShowsItsChildrenAndWhyFollowsThemDown() {
    String parent = worker.submit();
    String stuck = unique("stuck");
    worker.report(
        worker.take(),
        "'outcome':'suspended','progress':0.5,'wait':{'step':'parts','children':[{'type':'t'},{'type':'t','id':'%s','pool':'%s'}]}"
            .formatted(stuck, unique("unserved")));
    worker.report(worker.take(), "'outcome':'succeeded','result':1.50");

    eventually()
        .untilAsserted(
            () -> {
              assertThat(http.task(parent).path("children"))
                  .hasToString(Http.json("{'total':2,'succeeded':1,'failed':0}"));
              JsonNode holder = http.task(parent + "/why").path("blockedBy");
              assertThat(holder.path("id").asText()).isEqualTo(stuck);
              assertThat(holder.path("reason").asText()).isEqualTo("no-workers");
            });
    assertThat(http.list("state=suspended&pool=" + worker.pool())).containsExactly(parent);
    assertThat(http.task(stuck).at("/parent/id").asText()).isEqualTo(parent);
    http.post("/v1/tasks/" + parent + "/retry", "").problem(409);

    http.delete("/v1/tasks/" + stuck).expect(200);
    assertThat(worker.take().at("/steps/parts/failed").asInt()).isEqualTo(1);
    assertThat(http.all("/v1/tasks/" + parent + "/inputs?step=parts&limit=1", "inputs"))
        .map(input -> input.path("state").asText())
        .containsExactly("succeeded", "cancelled");
    assertThat(http.get("/v1/tasks/" + parent + "/inputs?step=parts").body()).contains("1.50");
    assertThat(http.get("/v1/tasks/" + parent + "/inputs?step=prats").problem(404))
        .contains("parts");
  }

  @Test
  void aCallerAndTheTopicHearOfTheEnd() {
    String id = worker.submit("'notify':true", "'orderingKey':'heard'");
    assertThat(http.task(id + "?wait=100ms").path("state").asText()).isEqualTo("ready");
    CompletableFuture<JsonNode> waiting =
        CompletableFuture.supplyAsync(() -> http.task(id + "?wait=25s"));

    worker.report(worker.take(), "'outcome':'succeeded','result':[7]");

    assertThat(waiting.join().path("result")).hasToString("[7]");
    eventually()
        .untilAsserted(
            () ->
                assertThat(TestService.shared().kafka().outcomes())
                    .anySatisfy(
                        event ->
                            assertThat(event)
                                .startsWith("heard {")
                                .contains(
                                    '"' + id + '"',
                                    Http.json("'state':'succeeded','result':[7]"))));
  }
}
