package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TaskType;
import dev.scheduler.client.Worker;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Two instances whose partitions double twice, while tasks of every kind are in them. */
class GrowthIT {
  private static final String NAME = "growth";
  private static final String GROWTH = "/v1/cluster/growth";
  private static final int KEYS = 12;
  private static final Map<String, Object> FLAGS = Map.of("partitions", 2, "memory", "32MiB");

  private static final TaskType<Integer, Integer> PART =
      TaskType.of("part", Integer.class, Integer.class, (attempt, n) -> n);
  private static final TaskType<Void, Integer> FLOW =
      TaskType.of(
          "flow",
          Void.class,
          Integer.class,
          (attempt, none) -> {
            var parts = attempt.map("parts", PART, List.of(1, 2, 3, 4, 5, 6));
            attempt.awaitSignal("go");
            return parts.results().reduce(0, Integer::sum);
          });

  private final Map<String, List<Integer>> ranByKey = new ConcurrentHashMap<>();

  @Test
  void tasksAttemptsFlowsAndSchedulesComeThroughWholeAndKeysKeepTheirOrder() throws Exception {
    try (TestService first = TestService.start(NAME, FLAGS);
        TestService second = TestService.start(NAME, FLAGS);
        Worker worker =
            Worker.builder(List.of(first.url(), second.url()))
                .slots(16)
                .handle(FLOW, PART)
                .handle(
                    "step",
                    attempt ->
                        ranByKey
                            .computeIfAbsent(
                                attempt.orderingKey().orElseThrow(),
                                key -> new CopyOnWriteArrayList<>())
                            .add(attempt.payload(Integer.class)))
                .start()) {
      Http http = first.http();
      SchedulerClient client = SchedulerClient.builder(first.url()).build();
      awaitOwners(http, 2);
      PlainWorker slow = PlainWorker.inNewPool(http);
      http.patch("/v1/pools/" + slow.pool(), "{'lease':'5m'}").expect(200);
      List<JsonNode> held = new ArrayList<>();
      for (int n = 0; n < KEYS; n++) {
        http.submit(
            "{'type':'later','id':'later-%d','delay':'1d','payload':'%s'}"
                .formatted(n, "x".repeat(n * 1_000)));
        http.submit(
            "{'type':'part','id':'done-%d','orderingKey':'old-%d','payload':1}".formatted(n, n));
        http.submit("{'type':'flow','id':'flow-%d'}".formatted(n));
        client.schedules().put(Schedule.every("daily-" + n, Duration.ofDays(1), PART.task(0)));
        http.submit(
            "{'type':'t','tenant':'leaver','id':'secret-%d','orderingKey':'secret-%d','delay':'1d'}"
                .formatted(n, n / 2));
        http.submit(
            "{'type':'part','tenant':'leaver','id':'secret-done-%d','payload':1}".formatted(n));
        slow.submit();
        held.add(slow.take(held.toArray(JsonNode[]::new)));
      }
      eventually()
          .untilAsserted(
              () ->
                  assertThat(http.list("tenant=default&type=part&state=succeeded"))
                      .hasSize(7 * KEYS));

      assertThat(http.post(GROWTH, "{'partitions':6}").problem(400)).contains("such as 4 or 8");
      assertThat(http.post(GROWTH, "{'partitions':1}").problem(409)).contains("cannot shrink");
      http.post(GROWTH, "{'partitions':8}").expect(202);
      // One caller sends each key's steps in turn, through both instances and all of the growth.
      int steps = 0;
      boolean erasing = false;
      for (Instant limit = Instant.now().plusSeconds(120); !grown(http); steps++) {
        assertThat(Instant.now()).isBefore(limit);
        if (steps == 3) {
          http.post(GROWTH, "{'partitions':8,'settle':'0'}").expect(202);
        } else if (steps > 3
            && !erasing
            && http.get(GROWTH).expect(200).path("partitions").asInt() > 2) {
          erasing = http.delete("/v1/tenants/leaver").status() == 202;
        }
        submitSteps((steps % 2 == 0 ? first : second), steps);
      }

      List<Integer> inOrder = IntStream.range(0, steps).boxed().toList();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(ranByKey)
                      .hasSize(KEYS)
                      .allSatisfy((key, ran) -> assertThat(ran).isEqualTo(inOrder)));
      assertThat(
              slow.poll("'wait':'300ms'," + PlainWorker.running(held.toArray(JsonNode[]::new)))
                  .expect(200)
                  .path("cancel"))
          .isEmpty();
      assertThat(slow.report(held, "'outcome':'succeeded'")).containsOnly("accepted");

      eventually()
          .until(
              () ->
                  http.get("/v1/tenants/leaver")
                      .expect(200)
                      .at("/erasure/state")
                      .asText()
                      .equals("done"));
      try (CqlSession cassandra = PlainCassandra.connect()) {
        String secret = HexFormat.of().formatHex("secret-".getBytes(UTF_8));
        assertThat(Dump.rows(cassandra, NAME)).isNotEmpty().noneMatch(row -> row.contains(secret));
      }

      second.close();
      first.restart(() -> {});
      Http again = first.http();
      awaitOwners(again, 1);
      Set<String> homes = new TreeSet<>();
      for (int n = 0; n < KEYS; n++) {
        again.submit("{'type':'other','id':'later-%d'}".formatted(n));
        JsonNode later = again.task("later-" + n);
        assertThat(later.path("payload").asText()).hasSize(n * 1_000);
        assertThat(Http.each(later.path("history"), "event"))
            .containsExactly("scheduled", "duplicate");
        homes.add(later.at("/history/1/actor").asText());
        assertThat(again.list("state=succeeded&orderingKey=old-" + n)).containsExactly("done-" + n);
        again.submit("{'op':'signal','id':'flow-%d','signal':'go'}".formatted(n));
      }
      assertThat(homes).anyMatch(home -> home.matches("Partition-[4-7]"));
      assertThat(again.list("type=later")).hasSize(KEYS);
      assertThat(again.list("tenant=default&type=part&state=succeeded")).hasSize(7 * KEYS);
      assertThat(again.all("/v1/schedules?limit=5", "schedules")).hasSize(KEYS);
      try (Worker another = Worker.builder(first.url()).handle(FLOW, PART).start()) {
        for (int n = 0; n < KEYS; n++) {
          again.awaitState("flow-" + n, "succeeded");
          assertThat(again.task("flow-" + n).path("result").asInt()).isEqualTo(21);
        }
        assertThat(another.failure()).isEmpty();
      }
      assertThat(worker.failure()).isEmpty();
      assertThat(again.metric("scheduler_damaged_rows_total")).isZero();
      assertThat(again.post(GROWTH, "{'partitions':8}").expect(200).path("stage").asText())
          .isEqualTo("steady");
    }
  }

  private static void submitSteps(TestService service, int step) {
    SchedulerClient.builder(service.url())
        .build()
        .submit(
            IntStream.range(0, KEYS)
                .mapToObj(
                    key ->
                        Task.builder("step")
                            .id("step-" + step)
                            .orderingKey("key-" + key)
                            .payload(step)
                            .build())
                .toList());
  }

  private static void awaitOwners(Http http, int instances) {
    eventually()
        .untilAsserted(
            () -> {
              JsonNode partitions = http.get("/v1/cluster").expect(200).path("partitions");
              assertThat(Http.each(partitions, "state")).containsOnly("running");
              assertThat(Set.copyOf(Http.each(partitions, "owner"))).hasSize(instances);
            });
  }

  private static boolean grown(Http http) {
    JsonNode growth = http.get(GROWTH).expect(200);
    return growth.path("partitions").asInt() == 8 && growth.path("stage").asText().equals("steady");
  }
}
