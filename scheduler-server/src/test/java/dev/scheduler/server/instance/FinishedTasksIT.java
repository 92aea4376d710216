package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.PlainKafka.home;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.local.Server;
import dev.scheduler.server.local.SharedServers;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What final tasks leave behind. */
class FinishedTasksIT {
  private static final int BATCH = 10_000;
  private static final int TASKS = 150_000;

  @Test
  void aFinalTaskIsForgottenAfterItsTimeWhileDeadAndWaitingOnesStayG6() {
    try (TestService service =
        TestService.start(TestService.SPARE, Map.of("keep-finished", "2s"))) {
      Http http = service.http();
      PlainWorker worker = PlainWorker.inNewPool(http);
      String waiting = worker.submit("'delay':'1h'");
      String dead = worker.submit();
      worker.finish(worker.take(), "fatal");
      String done = worker.submit();
      assertThat(worker.runNext()).isEqualTo(done);

      eventually().until(() -> http.get("/v1/tasks/" + done).status() == 404);

      assertThat(http.list("pool=" + worker.pool())).containsExactly(waiting, dead);
      http.submit(worker.record(done));
      assertThat(worker.runNext()).isEqualTo(done);
    }
  }

  @Test
  void after150000TasksFinishInOneQueueARestartReadsNoTombstones() throws IOException {
    // Little memory, so that the backlog goes through the tables.
    Map<String, String> settings = Map.of("memory", "48MiB", "checkpoint-every", "2s");
    try (TestService service = TestService.start(TestService.SPARE, settings)) {
      Http http = service.http();
      PlainWorker worker = PlainWorker.inNewPool(http);
      String prefix = unique("many") + "-";
      // All have one home, so that one partition's queue has them all.
      List<String> ids =
          Stream.iterate(0, i -> i + 1)
              .map(i -> prefix + i)
              .filter(id -> home(id) == 0)
              .limit(TASKS + 1)
              .toList();
      for (int from = 0; from < TASKS; from += BATCH) {
        http.submit(
            ids.subList(from, from + BATCH).stream().map(worker::record).collect(joining("\n")));
      }
      Set<String> ran = new HashSet<>();
      eventually()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(1))
          .pollInSameThread()
          .until(
              () -> {
                JsonNode tasks = worker.poll("'slots':" + BATCH).expect(200).path("tasks");
                assertThat(worker.report(tasks.valueStream().toList(), "'outcome':'succeeded'"))
                    .allMatch("accepted"::equals);
                assertThat(each(tasks, "id")).allMatch(ran::add, "runs once");
                return ran.size() == TASKS;
              });

      service.restart(() -> {});

      String later = ids.get(TASKS);
      http.submit(worker.record(later));
      assertThat(http.list("state=scheduled,ready,running&pool=" + worker.pool()))
          .containsExactly(later);
      assertThat(worker.runNext()).isEqualTo(later);
      JsonNode page = http.get("/v1/tasks?limit=1000&pool=" + worker.pool()).expect(200);
      assertThat(each(page.path("tasks"), "id")).hasSize(1000).startsWith(later);
      assertThat(http.state(ids.get(0))).isEqualTo("succeeded");
      assertThat(http.metric("scheduler_call_retries_total")).isZero();
      assertThat(Files.readAllLines(SharedServers.log(Server.CASSANDRA)))
          .isNotEmpty()
          // The store's own test crowds its keyspace with tombstones on purpose.
          .filteredOn(line -> !line.contains("store_contract."))
          // The test of growth reads whole tables, which the service never does.
          .filteredOn(line -> !line.matches(".* FROM growth\\.\\w+ (LIMIT|WHERE token\\().*"))
          .noneMatch(line -> line.matches(".* (WARN|ERROR) .*[Tt]ombstone.*"));
    }
  }
}
