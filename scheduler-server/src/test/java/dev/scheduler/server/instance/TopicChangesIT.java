package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.PlainKafka.notHome;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.port.SetupException;
import dev.scheduler.kafka.KafkaSettings;
import dev.scheduler.kafka.KafkaTopic;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainKafka;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** An operator, or Kafka's retention, changes the topic under the service. */
class TopicChangesIT {
  private static final String TOPIC = "changing-tasks";
  private static TestService service;

  private final Http http = service.http();
  private final PlainWorker worker = PlainWorker.inNewPool(http);

  /** New for each test, so that it knows nothing of the topic as it was. */
  private final PlainKafka kafka = new PlainKafka(service.settings().kafka());

  @BeforeAll
  static void start() {
    service = TestService.start("changing", Map.of());
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @AfterEach
  void closeProducer() {
    kafka.close();
  }

  @Test
  void afterRetentionDeletedUnreadRecordsIntakeResumesAndReportsTheGapG1() {
    String read = unique("task");
    String deleted = unique("task");
    String survivor = unique("task");
    kafka.send(0, worker.record(read));
    assertThat(worker.runNext()).isEqualTo(read);
    kafka.awaitCheckpoints();

    service.restart(
        () -> {
          for (int i = 0; i < 5; i++) {
            kafka.send(0, worker.record(deleted));
          }
          RecordsToDelete unread =
              RecordsToDelete.beforeOffset(kafka.send(0, worker.record(survivor)).offset());
          kafka.admin(
              admin -> admin.deleteRecords(Map.of(new TopicPartition(TOPIC, 0), unread)).all());
        });

    assertThat(worker.runNext()).isEqualTo(survivor);
    http.get("/v1/tasks/" + deleted).problem(404);
    assertThat(each(http.get("/v1/rejections").expect(200).path("rejections"), "reason"))
        .filteredOn(reason -> reason.contains("records-expired"))
        .singleElement()
        .asString()
        .contains(" 5 records");
    assertThat(http.metric("scheduler_records_expired_total")).isEqualTo(5);
  }

  @Test
  void anInvalidRecordHoldsUpNothingAfterTheTopicOfRejectionsWasDeleted() {
    String next = unique("task");
    String topic = service.settings().kafka().rejectedTopic();
    kafka.admin(admin -> admin.deleteTopics(List.of(topic)).all());

    kafka.send(1, "{");
    kafka.send(1, worker.record(next));

    assertThat(worker.runNext()).isEqualTo(next);
    assertThat(kafka.rejected()).isNotEmpty();
  }

  @Test
  void aRecordThatTheTopicTakesOnlyCompressedIsRejectedAndHoldsUpNothing() {
    String id = unique("task");
    String large = worker.record(id, "'payload':'" + "x".repeat(300_000) + "'");
    String next = unique("task");
    configure("max.message.bytes", "100000");
    try (KafkaProducer<byte[], byte[]> zipping =
        kafka.producer(Map.of("compression.type", "gzip"))) {
      eventually()
          .until(
              () ->
                  http.post(
                              "/v1/tasks",
                              large.replace(id, unique("task")).replace(worker.pool(), "unstaffed"))
                          .status()
                      == 413);
      PlainKafka.join(zipping.send(kafka.record(notHome(id), large)));
      kafka.send(notHome(id), worker.record(next));

      assertThat(worker.runNext()).isEqualTo(next);
      assertThat(each(http.get("/v1/rejections").expect(200).path("rejections"), "reason"))
          .anyMatch(reason -> reason.contains("Kafka refuses it"));
    } finally {
      configure("max.message.bytes", "2097152");
    }
  }

  @Test
  void aCompactedTopicIsRefusedAtTheStart() {
    KafkaSettings settings = TestService.settings("compacted", Map.of()).kafka();
    NewTopic topic =
        new NewTopic(settings.topic(), 1, (short) 1)
            .configs(Map.of("cleanup.policy", "compact,delete"));
    kafka.admin(admin -> admin.createTopics(List.of(topic)).all());

    eventually()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> KafkaTopic.open(settings, 1).close())
                    .isInstanceOf(SetupException.class)
                    .hasMessageContainingAll("compacted-tasks", "cleanup.policy"));
  }

  @Test
  void whenTheTopicGainsPartitionsDuplicatesCancelsAndOrderStillWork() {
    List<String> stored = storeTwoTasks();

    kafka.admin(admin -> admin.createPartitions(Map.of(TOPIC, NewPartitions.increaseTo(5))).all());

    assertThatRecordsStillMeet(stored, 4);
  }

  @Test
  void whenTheTopicIsDeletedAndMadeAgainDuplicatesCancelsAndOrderStillWork() {
    List<String> stored = storeTwoTasks();

    kafka.admin(admin -> admin.deleteTopics(List.of(TOPIC)).all());
    NewTopic again = new NewTopic(TOPIC, TestService.PARTITIONS, (short) 1);
    kafka.admin(admin -> admin.createTopics(List.of(again)).all());

    assertThatRecordsStillMeet(stored, notHome(worker.pool()));
  }

  private void configure(String key, String value) {
    AlterConfigOp set = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    kafka.admin(
        admin ->
            admin
                .incrementalAlterConfigs(
                    Map.of(new ConfigResource(ConfigResource.Type.TOPIC, TOPIC), List.of(set)))
                .all());
  }

  /** Moves every partition's offsets and forwards on from their start, too. */
  private List<String> storeTwoTasks() {
    List<String> ids = List.of(unique("task"), unique("task"));
    try (PlainKafka before = new PlainKafka(service.settings().kafka())) {
      for (int partition = 0; partition < TestService.PARTITIONS; partition++) {
        for (String id : ids) {
          before.send(partition, ordered(id));
        }
      }
    }
    assertThat(http.list("pool=" + worker.pool())).hasSameElementsAs(ids);
    return ids;
  }

  private void assertThatRecordsStillMeet(List<String> stored, int partition) {
    String kept = stored.get(0);
    String cancelled = stored.get(1);
    List<String> later = Stream.generate(() -> unique("task")).limit(5).toList();

    kafka.send(partition, ordered(kept, "'payload':'duplicate'"));
    kafka.send(partition, ordered(cancelled, "'op':'cancel'"));
    later.forEach(id -> kafka.send(partition, ordered(id)));

    // The consumer needs seconds to notice the change. Until then a call may fail, but not lie.
    eventually()
        .until(() -> http.get("/v1/tasks/" + later.get(4)), response -> response.status() != 503)
        .expect(200);
    assertThat(http.state(cancelled)).isEqualTo("cancelled");
    assertThat(http.task(kept).path("payload").isNull()).isTrue();
    assertThat(worker.runNext()).isEqualTo(kept);
    assertThat(worker.runNext(5)).isEqualTo(later);
    assertThat(worker.submit()).isEqualTo(worker.runNext());
  }

  private String ordered(String id, String... fields) {
    List<String> all = new ArrayList<>(List.of(fields));
    all.add("'orderingKey':'" + worker.pool() + "'");
    return worker.record(id, all.toArray(String[]::new));
  }
}
