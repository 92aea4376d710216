package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ErasureIT {
  private static final String LEAVER = "leaver";
  private static final String STAYER = "stayer";
  private static final Set<String> TABLES =
      Set.of(
          "tasks",
          "large_tasks",
          "due",
          "lines",
          "line_heads",
          "finished",
          "schedules",
          "rejections",
          "failures",
          "events");

  @Test
  void noTableHasAnyOfTheTenantsTextAfterwardsThoughTheInstanceRestarts() {
    try (TestService service = TestService.start("erasure", Map.of());
        CqlSession cassandra = PlainCassandra.connect()) {
      Http http = service.http();
      JsonNode running = fill(service, LEAVER);
      fill(service, STAYER);
      // A task that is due rides in one snapshot before its rows are written, so one checkpoint
      // is not always enough.
      eventually()
          .untilAsserted(
              () -> {
                assertThat(tablesWith(cassandra, LEAVER)).containsAll(TABLES);
                assertThat(tablesWith(cassandra, STAYER)).containsAll(TABLES);
              });
      PlainWorker held = new PlainWorker(http, "held", "w");
      http.submit(held.record("slow"));
      held.report(held.take(), "'outcome':'released','retryAfter':'1h','hold':'tenant'");

      http.delete("/v1/tenants/leaver").expect(202);
      assertThat(http.patch("/v1/tenants/leaver", "{'blocked':false}").problem(409))
          .contains("being erased");
      PlainWorker worker = new PlainWorker(http, LEAVER, "w");
      eventually()
          .until(
              () ->
                  !worker.poll(PlainWorker.running(running)).expect(200).path("cancel").isEmpty());
      service.restart(
          () ->
              Stream.of(
                      "{'type':'t','id':'leaver-secret-late','tenant':'leaver'}",
                      "{'op':'cancel','id':'leaver-secret-late','tenant':'leaver'}",
                      "{'tenant':'leaver','leaver-secret")
                  .forEach(late -> service.kafka().send(0, late)));
      eventually()
          .until(
              () ->
                  http.get("/v1/tenants/leaver")
                      .expect(200)
                      .at("/erasure/state")
                      .asText()
                      .equals("done"));

      assertThat(tablesWith(cassandra, LEAVER)).isEmpty();
      assertThat(tablesWith(cassandra, STAYER)).containsAll(TABLES);
      assertThat(http.list("state=succeeded,dead&tenant=stayer")).hasSize(4);
      assertThat(http.metric("scheduler_erased_arrivals_total")).isGreaterThanOrEqualTo(3);
      assertThat(http.metric("scheduler_damaged_rows_total")).isZero();
      assertThat(
              Instant.parse(
                  http.get("/v1/tenants/leaver").expect(200).at("/erasure/topicsClearAt").asText()))
          .isAfter(Instant.now().plus(Duration.ofDays(30)));
      http.submit(held.record("next"));
      held.findsNothing();
      assertThat(http.task("next/why").path("reason").asText())
          .as("a hold after the restart")
          .isEqualTo("held");

      http.patch("/v1/tenants/leaver", "{'blocked':false}").expect(200);
      http.submit(worker.record("leaver-secret-done", "'tenant':'leaver'"));
      assertThat(worker.runNext()).isEqualTo("leaver-secret-done");
      JsonNode resent = http.post("/v1/rejections/resend", "{'tenant':'leaver'}").expect(200);
      assertThat(resent.path("count").asInt() + resent.path("invalid").asInt()).isZero();
    }
  }

  /**
   * Gives a tenant something of every kind, with its name and "-secret" in each id, key and value.
   * Returns a running attempt.
   */
  private static JsonNode fill(TestService service, String tenant) {
    Http http = service.http();
    PlainWorker worker = new PlainWorker(http, tenant, "w");
    UnaryOperator<String> own =
        text ->
            text.replace("$", tenant + "-secret")
                .replace("@", "'type':'t','pool':'%s','tenant':'%s'".formatted(tenant, tenant));
    http.submit(own.apply("{@,'id':'$-done','payload':'$','notify':true}"));
    worker.report(
        worker.take(),
        own.apply(
            "'outcome':'suspended','steps':{'$':'$'},'wait':{'step':'parts','children':[{'type':'t','payload':'$'}]}"));
    worker.report(worker.take(), own.apply("'outcome':'succeeded','result':'$'"));
    worker.report(worker.take(), own.apply("'outcome':'succeeded','result':'$'"));
    http.submit(own.apply("{@,'id':'$-dead'}{@,'id':'$-keyed','orderingKey':'$-over'}"));
    worker.report(worker.take(), own.apply("'outcome':'fatal','error':'$'"));
    worker.runNext();
    http.submit(own.apply("{@,'id':'$-running','orderingKey':'$'}"));
    JsonNode running = worker.take();
    http.submit(
        own.apply(
            "{@,'id':'$-large','delay':'1h','payload':'"
                + "$".repeat(1_000)
                + "'}{'op':'signal','id':'$-early','signal':'$','tenant':'"
                + tenant
                + "'}"));
    http.submit(
        own.apply(
            IntStream.range(0, 40)
                .mapToObj(
                    n ->
                        "{@,'id':'$-%d','orderingKey':'$'}{@,'id':'$-after-%d','after':'$-never'}"
                            .formatted(n, n))
                .collect(Collectors.joining())));
    http.put(
            own.apply("/v1/schedules/$?tenant=" + tenant),
            own.apply("{'every':'1d','task':{'type':'t','payload':'$'}}"))
        .expect(200);
    service.kafka().send(0, own.apply("{@,'payload':'$','priority':'$'}"));
    http.task(own.apply("$-large?tenant=" + tenant));
    return running;
  }

  private static Set<String> tablesWith(CqlSession cassandra, String tenant) {
    String secret = HexFormat.of().formatHex((tenant + "-secret").getBytes(UTF_8));
    return Dump.rows(cassandra, "erasure").stream()
        .filter(row -> row.contains(secret))
        .map(row -> row.replaceFirst("(?s).*?erasure\\.(\\w+).*", "$1"))
        .collect(Collectors.toSet());
  }
}
