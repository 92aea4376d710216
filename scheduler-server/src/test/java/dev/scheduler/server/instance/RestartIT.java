package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.PlainKafka.home;
import static dev.scheduler.server.rig.PlainKafka.notHome;
import static dev.scheduler.server.rig.PlainWorker.running;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a new owner makes of what the one before it left. */
class RestartIT {
  private static TestService service;

  private final Http http = service.http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  @BeforeAll
  static void start() {
    service = TestService.start(TestService.SPARE, Map.of("memory", "64MiB"));
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @Test
  void aLiveWorkerKeepsItsAttemptAndALostReplyIsHandedOutAgainG7() {
    String held = worker.submit();
    JsonNode heldTask = worker.take();
    String unseen = worker.submit();
    JsonNode lostReply = worker.take(heldTask);

    service.restart(() -> {});

    JsonNode again = worker.take(heldTask);
    assertThat(again).isEqualTo(lostReply);
    worker.finish(heldTask, "succeeded");
    worker.finish(again, "succeeded");
    assertThat(http.events(held)).containsExactly("scheduled", "started", "succeeded");
    assertThat(http.events(unseen)).containsExactly("scheduled", "started", "succeeded");
  }

  @Test
  void theAttemptOfAWorkerThatWasLostMeanwhileGoesToAnotherG3() {
    String id = worker.submit("'retry':{'backoff':'1ms'}");
    JsonNode first = worker.take();
    worker.poll("'wait':'0'," + running(first)).expect(200);
    http.patch("/v1/pools/" + worker.pool(), "{'lease':'1s'}").expect(200);

    service.restart(() -> {});

    PlainWorker other = worker.colleague();
    JsonNode second = other.take();
    assertThat(worker.report(first, "'outcome':'fatal'")).isEqualTo("stale");
    other.finish(second, "succeeded");
    assertThat(http.state(id)).isEqualTo("succeeded");
    assertThat(http.get("/v1/pools/" + worker.pool()).expect(200).path("lease").asText())
        .isEqualTo("1s");
  }

  @Test
  void farTasksStayFarAndACancelSentMeanwhileComesBeforeItsTaskG2() {
    String inDays = worker.submit("'delay':'300d'");
    worker.submit("'runAt':'9999-12-31T23:59:59.999Z'");
    String due = worker.submit();
    String cancelled = worker.submit();
    String runAt = http.task(inDays).path("runAt").asText();
    service.kafka().awaitCheckpoints();

    service.restart(
        () -> service.kafka().send(notHome(cancelled), worker.record(cancelled, "'op':'cancel'")));

    assertThat(worker.runNext()).isEqualTo(due);
    worker.findsNothing();
    assertThat(http.events(cancelled)).containsExactly("scheduled", "cancelled");
    assertThat(http.all("/v1/tasks?state=scheduled&pool=" + worker.pool(), "tasks"))
        .extracting(task -> task.path("runAt").asText())
        .containsExactly(runAt, "9999-12-31T23:59:59.999Z");
    assertThat(Duration.between(Instant.now(), Instant.parse(runAt)).toDays()).isEqualTo(299);
  }

  @Test
  void aTaskWhoseRowIsGarbageIsReportedAndItsKeyGoesOnG8() {
    String key = "'orderingKey':'" + worker.pool() + "'";
    String damaged = worker.submit(key);
    String next = worker.submit(key);
    service.kafka().awaitCheckpoints();

    service.restart(
        () -> {
          try (CqlSession session = PlainCassandra.connect()) {
            Shelf shelf =
                Shelf.hashed(
                    Table.TASKS, home(worker.pool()), damaged, service.settings().buckets());
            TaskKey task = new TaskKey("default", worker.pool(), damaged);
            session.execute(
                "UPDATE spare.tasks SET value = 0xdeadbeef WHERE part = ? AND shelf = ? AND key = ?",
                shelf.partition(),
                shelf.number(),
                ByteBuffer.wrap(task.write(new ByteWriter()).toBytes().array()));
          }
        });

    assertThat(worker.runNext()).isEqualTo(next);
    assertThat(http.state(damaged)).isEqualTo("dead");
    assertThat(http.task(damaged).path("error").asText()).contains("cannot be decoded");
    assertThat(http.metric("scheduler_damaged_rows_total")).isPositive();
  }

  @Test
  void aFencedPartitionTakesOverAgainAndACallWaitsForItG1() {
    String id = unique("task");
    try (CqlSession session = PlainCassandra.connect()) {
      long epoch =
          session
              .execute("SELECT epoch FROM spare.owners WHERE part = ?", home(id))
              .one()
              .getLong(0);
      session.execute(
          "UPDATE spare.owners SET epoch = ? WHERE part = ? IF EXISTS", epoch + 1, home(id));
    }

    http.submit(worker.record(id));
    eventually()
        .until(
            () ->
                http.get("/v1/cluster")
                    .expect(200)
                    .path("partitions")
                    .path(home(id))
                    .path("state")
                    .asText()
                    .equals("unowned"));

    assertThat(http.state(id)).isEqualTo("ready");
    assertThat(worker.runNext()).isEqualTo(id);
  }
}
