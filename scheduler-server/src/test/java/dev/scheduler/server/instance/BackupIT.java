package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.TaskType;
import dev.scheduler.client.Worker;
import dev.scheduler.server.local.LocalServers;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backup by Cassandra's own snapshots under load, and its restore by the documented steps. */
class BackupIT {
  private static final String NAME = "backup";
  private static final String HOLD = "/v1/backup/hold";
  private static final TaskType<Integer, Integer> PART =
      TaskType.of("part", Integer.class, Integer.class, (attempt, n) -> n);
  private static final TaskType<Void, Integer> FLOW =
      TaskType.of(
          "flow",
          Void.class,
          Integer.class,
          (attempt, none) -> {
            attempt.sleep("nap", Duration.ofMillis(100));
            return attempt
                .map("parts", PART, List.of(1, 2, 3, 4, 5, 6))
                .results()
                .reduce(0, Integer::sum);
          });

  private final List<String> acknowledged = new CopyOnWriteArrayList<>();

  @Test
  void aCopyMadeTableByTableAcrossATakeoverHasEveryTaskAndStrandsNoFlow(
      @TempDir Path original, @TempDir Path empty) throws Exception {
    Map<String, Path> snapshots = new LinkedHashMap<>();
    List<String> before;
    int port = Ports.pickFree(1).get(0);
    try (LocalServers first = NodeTool.startNode(original);
        TestService service =
            TestService.start(
                NAME,
                Map.of(
                    "port",
                    port,
                    "memory",
                    "96MiB",
                    "cassandra",
                    Ports.HOST + ":" + first.cassandraPort()));
        CqlSession cassandra = PlainCassandra.connect(first.cassandraPort());
        NodeTool node = new NodeTool(original);
        Worker worker = worker(service)) {
      Http http = service.http();
      SchedulerClient client = SchedulerClient.builder(service.url()).build();
      client.schedules().put(Schedule.every("tick", Duration.ofSeconds(1), PART.task(0)));
      client.submit(PART, 0, task -> task.id("cancelled").delay(Duration.ofHours(1)));
      client.submit(PART, 0, task -> task.id("later").delay(Duration.ofHours(1)));
      http.patch("/v1/pools/other", "{'paused':true}").expect(200);
      ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();
      Future<?> flows =
          load.scheduleWithFixedDelay(
              () -> acknowledged.add(client.submit(FLOW, null).id()), 0, 60, TimeUnit.MILLISECONDS);
      try {
        eventually().until(() -> acknowledged.size() > 30);
        client.cancel("cancelled");
        before = List.copyOf(acknowledged);
        http.post(HOLD, "{'for':'5m'}").expect(200);
        assertThat(http.post(HOLD, "{'for':'5m'}").problem(409)).contains("another backup");

        for (String table : Dump.tables(cassandra, NAME)) {
          snapshots.put(table, node.snapshot("copy", table));
          if (snapshots.size() == 8) {
            service.restart(() -> {});
          }
          // Whole flows run between one table and the next.
          int next = acknowledged.size();
          eventually().until(() -> acknowledged.size() > next);
          http.awaitState(acknowledged.get(next), "succeeded");
        }
        assertThat(flows.isDone()).isFalse();
        assertThat(worker.state()).isEqualTo(Worker.State.WORKING);
        http.delete(HOLD).expect(200);
        assertThat(http.delete(HOLD).problem(409)).contains("has not held");
      } finally {
        load.shutdown();
        assertThat(load.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      }
    }

    try (LocalServers fresh = NodeTool.startNode(empty);
        CqlSession cassandra = PlainCassandra.connect(fresh.cassandraPort());
        NodeTool node = new NodeTool(empty)) {
      cassandra.execute(
          "CREATE KEYSPACE "
              + NAME
              + " WITH replication = {'class':'NetworkTopologyStrategy','datacenter1':1}");
      for (Map.Entry<String, Path> snapshot : snapshots.entrySet()) {
        cassandra.execute(Files.readString(snapshot.getValue().resolve("schema.cql")));
        if (!Set.of(NAME + ".log", NAME + ".seals").contains(snapshot.getKey())) {
          node.load(snapshot.getKey(), snapshot.getValue());
        }
      }
      try (TestService restored =
          TestService.start(NAME, Map.of("cassandra", Ports.HOST + ":" + fresh.cassandraPort()))) {
        Http http = restored.http();
        // The copy itself has them: they were scheduled by the first instance, and not read from
        // Kafka again.
        assertThat(before)
            .allMatch(id -> http.task(id).at("/history/0/instance").asText().endsWith(":" + port));
        assertThat(List.of(http.state("cancelled"), http.state("later")))
            .containsExactly("cancelled", "scheduled");
        assertThat(http.get("/v1/pools/other").expect(200).path("paused").asBoolean()).isTrue();
        // Attempts that ran at the hold are lost after a lease.
        http.patch("/v1/pools/default", "{'lease':'2s'}").expect(200);
        Instant back = Instant.now();
        try (Worker worker = worker(restored)) {
          eventually()
              .untilAsserted(
                  () ->
                      assertThat(http.list("limit=1000&type=flow&state=succeeded"))
                          .containsAll(acknowledged));
          assertThat(before).allMatch(id -> http.task(id).path("result").asInt() == 21);
          eventually()
              .until(
                  () ->
                      !http.list("type=part&state=succeeded&dueFrom=" + back).stream()
                          .filter(id -> id.startsWith("tick@"))
                          .toList()
                          .isEmpty());
          assertThat(worker.failure()).isEmpty();
        }
        assertThat(http.metric("scheduler_damaged_rows_total")).isZero();
      }
    }
  }

  @Test
  void aHoldIsFoundAgainByItsNameAndFailsIfSettingsChange() {
    Http http = TestService.shared().http();
    for (String changed : List.of("/v1/pools/", "/v1/tenants/")) {
      String id = http.post(HOLD, "{'for':'1m','name':'n'}").expect(200).path("id").asText();
      assertThat(http.post(HOLD, "{'for':'1m','name':'n'}").expect(200).path("id").asText())
          .isEqualTo(id);
      http.patch(changed + TestService.unique("backup"), "{'paused':true}").expect(200);
      assertThat(http.delete(HOLD + "?id=" + id).problem(409)).contains("settings changed");
    }

    assertThat(http.post(HOLD, "{'for':'16m'}").problem(400)).contains("at most 15m");
    assertThat(http.post(HOLD, "{}").problem(400)).contains("for must be given");
  }

  private static Worker worker(TestService service) {
    return Worker.builder(service.url()).slots(16).handle(FLOW, PART).start();
  }
}
