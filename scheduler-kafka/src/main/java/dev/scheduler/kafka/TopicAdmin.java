package dev.scheduler.kafka;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates the topics, and asks Kafka about the task topic. */
final class TopicAdmin implements AutoCloseable {
  private static final int MOST_COPIES = 3;
  private static final int TIMEOUT_MS = 4_000;

  /** Past the limit of a record, so that a record just over it is rejected by us, with a reason. */
  private static final int TASK_BATCH_BYTES = 2 << 20;

  static final int REJECTED_BATCH_BYTES = 8 << 20;

  private final KafkaSettings settings;
  private final Admin admin;

  TopicAdmin(KafkaSettings settings) {
    this.settings = settings;
    admin =
        Admin.create(
            settings.properties(
                "admin",
                Map.of("request.timeout.ms", TIMEOUT_MS, "default.api.timeout.ms", TIMEOUT_MS)));
  }

  /** Creates whichever topic is absent, and returns how many partitions the task topic has. */
  int createIfAbsent(int partitions) {
    createRejectedIfAbsent();
    return createIfAbsent(settings.topic(), partitions, TASK_BATCH_BYTES);
  }

  void createRejectedIfAbsent() {
    createIfAbsent(settings.rejectedTopic(), 1, REJECTED_BATCH_BYTES);
  }

  CompletableFuture<TopicDescription> describe() {
    return describe(settings.topic());
  }

  /** One kind of offset of each partition, with the id of the topic that has them. */
  CompletableFuture<Map<Integer, TopicPosition>> offsets(OffsetSpec which) {
    return describe()
        .thenCompose(
            topic -> {
              Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
              topic
                  .partitions()
                  .forEach(
                      partition ->
                          wanted.put(
                              new TopicPartition(topic.name(), partition.partition()), which));
              String topicId = topic.topicId().toString();
              return future(admin.listOffsets(wanted).all())
                  .thenApply(
                      offsets -> {
                        Map<Integer, TopicPosition> positions = new HashMap<>();
                        offsets.forEach(
                            (partition, info) ->
                                positions.put(
                                    partition.partition(),
                                    new TopicPosition(topicId, info.offset())));
                        return positions;
                      });
            });
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** Looks first, so that an operator may make the topics and withhold the right to. */
  private int createIfAbsent(String name, int partitions, int batchBytes) {
    try {
      return describe(name).join().partitions().size();
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
    int brokers = future(admin.describeCluster().nodes()).join().size();
    // With too few brokers Kafka refuses, and the instance waits for the rest to come up.
    int copies =
        settings.replication() > 0 ? settings.replication() : Math.min(MOST_COPIES, brokers);
    NewTopic topic =
        new NewTopic(name, partitions, (short) copies)
            .configs(
                Map.of(
                    TopicConfig.RETENTION_MS_CONFIG, String.valueOf(Duration.ofDays(30).toMillis()),
                    TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(batchBytes),
                    TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
                        String.valueOf(Math.max(1, copies - 1))));
    try {
      future(admin.createTopics(List.of(topic)).all()).join();
      return partitions;
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
      return describe(name).join().partitions().size();
    }
  }

  private CompletableFuture<TopicDescription> describe(String name) {
    return future(admin.describeTopics(List.of(name)).allTopicNames())
        .thenApply(topics -> requireNonNull(topics.get(name)));
  }

  private static <T> CompletableFuture<T> future(KafkaFuture<T> future) {
    CompletableFuture<T> plain = new CompletableFuture<>();
    Futures.relay(future.toCompletionStage().toCompletableFuture(), plain);
    return plain;
  }
}
