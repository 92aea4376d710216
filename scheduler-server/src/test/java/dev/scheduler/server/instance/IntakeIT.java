package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.PlainKafka.home;
import static dev.scheduler.server.rig.PlainKafka.notHome;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainKafka;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What becomes of records that a plain Kafka producer publishes. */
class IntakeIT {
  private static final String TRACE = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01";

  private final TestService service = TestService.shared();
  private final Http http = service.http();
  private final PlainKafka kafka = service.kafka();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  @Test
  void aCallRightAfterTheAcknowledgementSeesARecordFromAnyPartitionG1() {
    List<String> ids = Stream.generate(() -> unique("task")).limit(8).toList();
    for (int i = 0; i < ids.size(); i++) {
      String id = ids.get(i);
      kafka.send(i % 2 == 0 ? Integer.valueOf(notHome(id)) : null, worker.record(id));
      assertThat(http.events(id)).containsExactly("scheduled");
    }
    assertThat(worker.runNext(8)).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aForwardKeepsItsTimestampAndItsTraceparentHeader() {
    String id = unique("task");
    Instant published = Instant.now().minusSeconds(60).truncatedTo(ChronoUnit.MILLIS);
    ProducerRecord<byte[], byte[]> plain = kafka.record(null, worker.record(id, "'delay':'10s'"));
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            plain.topic(), notHome(id), published.toEpochMilli(), null, plain.value());
    record.headers().add("traceparent", TRACE.getBytes(UTF_8));

    kafka.send(record);

    JsonNode task = worker.take();
    assertThat(Instant.parse(task.path("runAt").asText())).isEqualTo(published.plusSeconds(10));
    assertThat(task.path("traceparent").asText()).isEqualTo(TRACE);
  }

  @Test
  void recordsWithNoIdEachBecomeATaskThatItsMadeIdFinds() {
    for (int i = 0; i < 6; i++) {
      kafka.send(0, "{'type':'t','pool':'" + worker.pool() + "'}");
    }

    assertThat(worker.runNext(6))
        .doesNotHaveDuplicates()
        .allSatisfy(id -> assertThat(http.state(id)).isEqualTo("succeeded"));
  }

  @Test
  void forwardedRecordsOfOneKeyRunInTheOrderPublishedG5() {
    String key = unique("key");
    List<String> ids = Stream.generate(() -> unique("task")).limit(10).toList();

    ids.forEach(id -> kafka.send(notHome(key), worker.record(id, "'orderingKey':'" + key + "'")));

    assertThat(worker.runNext(10)).isEqualTo(ids);
  }

  @Test
  void aDuplicateByAnyWayChangesNothingButTheHistoryG6() {
    String id = unique("task");
    kafka.send(home(id), worker.record(id, "'payload':'first'"));
    kafka.send(notHome(id), worker.record(id, "'payload':'second'"));
    assertThat(http.events(id)).containsExactly("scheduled", "duplicate");
    assertThat(worker.runNext()).isEqualTo(id);

    http.submit(worker.record(id, "'payload':'third'"));

    assertThat(http.state(id)).isEqualTo("succeeded");
    assertThat(http.task(id).path("payload").asText()).isEqualTo("first");
    assertThat(http.events(id)).containsOnlyOnce("started").endsWith("duplicate");
  }

  @Test
  void aCancelThatArrivesFirstWins() {
    String id = unique("task");
    kafka.send(0, "{'op':'cancel','id':'" + id + "'}");
    kafka.send(0, worker.record(id));

    assertThat(http.state(id)).isEqualTo("cancelled");
    assertThat(http.post("/v1/tasks/" + id + "/retry", "").problem(409)).contains("replace");
    worker.findsNothing();
  }

  @Test
  void invalidRecordsAreRejectedWithTheirReasonsAndTheirNeighboursRunG1() {
    byte[] badText = "{\"type\":\"?\"}".getBytes(UTF_8);
    badText[9] = (byte) 0xFF;
    byte[] tooLarge =
        Http.json("{'type':'t','payload':'" + "x".repeat(1_000_000) + "'}").getBytes(UTF_8);
    List<byte[]> values = Arrays.asList(null, badText, "{".getBytes(UTF_8), tooLarge);
    List<String> neighbours = new ArrayList<>();
    List<Long> offsets = new ArrayList<>();
    for (byte[] value : values) {
      String topic = service.settings().kafka().topic();
      offsets.add(kafka.send(new ProducerRecord<>(topic, 1, null, value)).offset());
      String id = unique("task");
      kafka.send(1, worker.record(id));
      neighbours.add(id);
    }

    assertThat(worker.runNext(4)).containsExactlyInAnyOrderElementsOf(neighbours);
    eventually().until(() -> rejections(1, offsets).size() == 4);
    List<JsonNode> newestFirst = rejections(1, offsets);
    assertThat(newestFirst)
        .extracting(rejection -> rejection.path("reason").asText())
        .satisfiesExactly(
            reason -> assertThat(reason).contains("1,000,000"),
            reason -> assertThat(reason).contains("JSON"),
            reason -> assertThat(reason).contains("UTF-8"),
            reason -> assertThat(reason).containsAnyOf("null", "empty", "no value"));
    assertThat(newestFirst.get(0).path("value").asText())
        .startsWith("{\"type\"")
        .hasSizeLessThan(1_000);
    assertThat(kafka.rejected())
        .filteredOn(record -> header(record, "scheduler-partition").equals("1"))
        .filteredOn(record -> offsets.contains(Long.valueOf(header(record, "scheduler-offset"))))
        .allSatisfy(record -> assertThat(header(record, "scheduler-reason")).isNotBlank())
        .extracting(ConsumerRecord::value)
        .containsExactlyElementsOf(values);
  }

  @Test
  void rejectionsComeNewestFirstThroughTheirCursors() {
    List<Long> newestFirst = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      newestFirst.add(0, kafka.send(2, "{'typ':'t'}").offset());
    }

    eventually()
        .untilAsserted(
            () ->
                assertThat(rejections(2, newestFirst))
                    .extracting(rejection -> rejection.path("offset").asLong())
                    .isEqualTo(newestFirst));
    assertThat(http.get("/v1/rejections?limit=2").expect(200).path("rejections")).hasSize(2);
    assertThat(http.get("/v1/rejections?cursor=AA").problem(400)).contains("cursor");
  }

  @Test
  void theRecordsOfAnAbortedTransactionNeverBecomeTasks() {
    String committed = unique("task");
    String aborted = unique("task");
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("transactional.id", unique("producer")))) {
      producer.initTransactions();
      producer.beginTransaction();
      PlainKafka.join(producer.send(kafka.record(0, worker.record(committed))));
      producer.commitTransaction();
      producer.beginTransaction();
      PlainKafka.join(producer.send(kafka.record(0, worker.record(aborted))));
      producer.abortTransaction();
    }

    // The partition ends in an aborted record and a marker, and a call must still catch up.
    http.get("/v1/tasks/" + aborted).problem(404);
    assertThat(http.list("pool=" + worker.pool())).containsExactly(committed);
    assertThat(worker.runNext()).isEqualTo(committed);
  }

  @Test
  void aCallThatCannotCatchUpIsUnavailableUnlessItAsksForWhatIsStored() {
    String stored = worker.submit("'delay':'1h'");
    String behind = unique("task");
    http.task(stored);
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("transactional.id", unique("producer")))) {
      // No record can be read past an open transaction.
      producer.initTransactions();
      producer.beginTransaction();
      PlainKafka.join(producer.send(kafka.record(0, worker.record(unique("task")))));
      try {
        kafka.send(0, worker.record(behind));

        assertThat(http.get("/v1/tasks/" + behind).problem(503))
            .contains("stale=true", "partition 0");
        assertThat(http.state(stored)).isEqualTo("scheduled");
        assertThat(http.get("/v1/tasks/" + stored + "/why").expect(200).path("reason").asText())
            .isEqualTo("not-due");
        http.get("/v1/tasks/" + behind + "?stale=true").problem(404);
        assertThat(http.state(stored + "?stale=true")).isEqualTo("scheduled");
        JsonNode page = http.get("/v1/tasks?pool=" + worker.pool()).expect(200);
        assertThat(each(page.path("tasks"), "id")).containsExactly(stored);
        assertThat(page.path("stale").asBoolean()).isTrue();
      } finally {
        producer.abortTransaction();
      }
    }
    assertThat(http.state(behind)).isEqualTo("ready");
  }

  @Test
  void aCancelWithoutTheOrderingKeyIsCountedAndNamedByTheTaskThatItMissed() {
    String id = worker.submit("'orderingKey':'k'", "'delay':'1h'");
    double before = http.metric("scheduler_cancels_unmatched_total");
    http.submit("{'op':'cancel','id':'" + id + "'}");

    assertThat(http.state(id)).isEqualTo("scheduled");
    assertThat(http.get("/v1/tasks/" + id + "/why").expect(200).path("message").asText())
        .contains("cancel record", "no ordering key");
    assertThat(http.metric("scheduler_cancels_unmatched_total")).isEqualTo(before + 1);
  }

  private List<JsonNode> rejections(int partition, List<Long> offsets) {
    return http.all("/v1/rejections?limit=3", "rejections").stream()
        .filter(rejection -> rejection.path("partition").asInt() == partition)
        .filter(rejection -> offsets.contains(rejection.path("offset").asLong()))
        .toList();
  }

  private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }
}
