package dev.scheduler.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.core.port.topic.TopicPosition;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics, and asks Kafka about the task topic. */
final class TopicAdmin implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicAdmin.class);
  private static final int MOST_COPIES = 3;
  private static final int OUTCOME_PARTITIONS = 8;
  private static final int TIMEOUT_MS = 4_000;

  /**
   * The task topic's size limit is above that of a record, so that the service, and not Kafka,
   * rejects a record that is just too large and gives the reason.
   */
  private static final int TASK_BATCH_BYTES = 2 << 20;

  static final int REJECTED_BATCH_BYTES = 8 << 20;

  /** Where a partition's log starts and ends. */
  record Bounds(String topicId, long start, long end) {}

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
    createOutcomesIfAbsent();
    return createIfAbsent(settings.topic(), partitions, TASK_BATCH_BYTES);
  }

  void createRejectedIfAbsent() {
    createIfAbsent(settings.rejectedTopic(), 1, REJECTED_BATCH_BYTES);
  }

  /** A service that uses no {@code notify} need not have the rights to this topic. */
  void createOutcomesIfAbsent() {
    try {
      createIfAbsent(settings.outcomesTopic(), OUTCOME_PARTITIONS, TASK_BATCH_BYTES);
    } catch (CompletionException | SetupException e) {
      if (Futures.cause(e) instanceof RetriableException) {
        throw e;
      }
      LOG.warn(
          "Topic {} cannot be set up, so the ends of tasks with notify may wait in the database: {}",
          settings.outcomesTopic(),
          Futures.cause(e).getMessage());
    }
  }

  /** Gives the task topic at least so many partitions. */
  CompletableFuture<Void> grow(int partitions) {
    return describe()
        .thenCompose(
            topic ->
                topic.partitions().size() >= partitions
                    ? Futures.done()
                    : future(
                        admin
                            .createPartitions(
                                Map.of(topic.name(), NewPartitions.increaseTo(partitions)))
                            .all()))
        .exceptionallyCompose(
            error -> {
              Throwable cause = Futures.cause(error);
              if (cause instanceof InvalidPartitionsException) {
                // Another caller may just have added them.
                return describe()
                    .thenCompose(
                        topic ->
                            topic.partitions().size() >= partitions
                                ? Futures.done()
                                : failedFuture(refusal(partitions, cause)));
              }
              return failedFuture(
                  cause instanceof ApiException && !(cause instanceof RetriableException)
                      ? refusal(partitions, cause)
                      : cause);
            });
  }

  private SetupException refusal(int partitions, Throwable cause) {
    return new SetupException(
        "Kafka refuses to give topic %s %d partitions (%s); grant the service Alter on the topic, or add them by hand"
            .formatted(settings.topic(), partitions, cause.getMessage()),
        cause);
  }

  CompletableFuture<TopicDescription> describe() {
    return describe(settings.topic());
  }

  /** One kind of offset of each partition, with the id of the topic that has them. */
  CompletableFuture<Map<Integer, TopicPosition>> offsets(OffsetSpec which) {
    return offsets(which, IsolationLevel.READ_UNCOMMITTED);
  }

  CompletableFuture<Map<Integer, TopicPosition>> offsets(OffsetSpec which, IsolationLevel level) {
    return describe()
        .thenCompose(
            topic -> {
              List<TopicPartition> all =
                  topic.partitions().stream()
                      .map(one -> new TopicPartition(topic.name(), one.partition()))
                      .toList();
              String topicId = topic.topicId().toString();
              return future(list(all, which, level).all())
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

  /** Asks about all the partitions together. Each answer comes, or fails, by itself. */
  Map<TopicPartition, CompletableFuture<Bounds>> bounds(List<TopicPartition> partitions) {
    CompletableFuture<TopicDescription> topic = describe();
    CompletableFuture<ListOffsetsResult> starts =
        topic.thenApply(
            found -> list(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED));
    CompletableFuture<ListOffsetsResult> ends =
        topic.thenApply(
            found -> list(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED));
    Map<TopicPartition, CompletableFuture<Bounds>> answers = new HashMap<>();
    for (TopicPartition partition : partitions) {
      answers.put(
          partition,
          starts
              .thenCompose(all -> future(all.partitionResult(partition)))
              .thenCombine(
                  ends.thenCompose(all -> future(all.partitionResult(partition))),
                  (start, end) ->
                      new Bounds(topic.join().topicId().toString(), start.offset(), end.offset())));
    }
    return answers;
  }

  CompletableFuture<List<OpenTransaction>> openTransactions(Set<Integer> partitions) {
    List<TopicPartition> asked =
        partitions.stream()
            .map(partition -> new TopicPartition(settings.topic(), partition))
            .toList();
    return future(admin.describeProducers(asked).all())
        .thenCompose(
            states -> {
              Map<Integer, ProducerState> oldest = new HashMap<>();
              states.forEach(
                  (partition, state) ->
                      state.activeProducers().stream()
                          .filter(producer -> producer.currentTransactionStartOffset().isPresent())
                          .min(
                              Comparator.comparingLong(
                                  producer ->
                                      producer.currentTransactionStartOffset().orElseThrow()))
                          .ifPresent(producer -> oldest.put(partition.partition(), producer)));
              return Futures.each(oldest.entrySet(), open -> named(open.getKey(), open.getValue()));
            });
  }

  CompletableFuture<Void> removeMember(String id) {
    return future(
        admin
            .removeMembersFromConsumerGroup(
                settings.name(),
                new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove(id))))
            .all());
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  /** Looks first, so that an operator may make the topics and withhold the right to. */
  private int createIfAbsent(String name, int partitions, int batchBytes) {
    try {
      int found = describe(name).join().partitions().size();
      refuseCompacted(name);
      return found;
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
    int brokers = future(admin.describeCluster().nodes()).join().size();
    // With too few brokers Kafka refuses, and the instance waits for the rest to come up.
    int copies =
        settings.replication() > 0 ? settings.replication() : Math.min(MOST_COPIES, brokers);
    Map<String, String> configs =
        new HashMap<>(
            Map.of(
                TopicConfig.CLEANUP_POLICY_CONFIG,
                TopicConfig.CLEANUP_POLICY_DELETE,
                TopicConfig.RETENTION_MS_CONFIG,
                String.valueOf(Duration.ofDays(30).toMillis()),
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                String.valueOf(batchBytes),
                TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
                String.valueOf(Math.max(1, copies - 1))));
    try {
      create(new NewTopic(name, partitions, (short) copies).configs(configs));
      return partitions;
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
      int found = describe(name).join().partitions().size();
      refuseCompacted(name);
      return found;
    }
  }

  /** A hosted Kafka, such as MSK Serverless, may set the number of copies in sync itself. */
  private void create(NewTopic topic) {
    try {
      future(admin.createTopics(List.of(topic)).all()).join();
    } catch (CompletionException e) {
      Throwable cause = e.getCause();
      if (!(cause instanceof PolicyViolationException
              || cause instanceof InvalidConfigurationException
              || cause instanceof InvalidRequestException)
          || cause instanceof AuthorizationException
          || cause instanceof AuthenticationException
          || cause instanceof InvalidReplicationFactorException) {
        throw e;
      }
      if (topic.configs().remove(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG) == null) {
        throw new SetupException(
            "Kafka refuses to create topic %s: %s; create it by hand"
                .formatted(topic.name(), cause.getMessage()),
            cause);
      }
      LOG.warn(
          "Kafka refuses topic {} as we set it up ({}), so its min.insync.replicas is left to Kafka",
          topic.name(),
          cause.getMessage());
      create(topic);
    }
  }

  /** Compaction keeps one record of each key, and so deletes unread tasks that share one. */
  private void refuseCompacted(String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    ConfigEntry policy;
    try {
      policy =
          requireNonNull(
                  future(admin.describeConfigs(List.of(resource)).all()).join().get(resource))
              .get(TopicConfig.CLEANUP_POLICY_CONFIG);
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof AuthorizationException)) {
        throw e;
      }
      LOG.warn(
          "Without the right DescribeConfigs, topic {} cannot be checked; make sure that it is not compacted",
          name);
      return;
    }
    if (policy != null
        && String.valueOf(policy.value()).contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
      throw new SetupException(
          "topic %s has cleanup.policy=%s, and compaction would delete records before they are read; set it to delete"
              .formatted(name, policy.value()));
    }
  }

  /**
   * Kafka deletes whole segments, so a record may stay for the time that its segment is filled, and
   * then the retention.
   */
  CompletableFuture<OptionalLong> longestStayMs() {
    return Futures.each(
            List.of(settings.topic(), settings.rejectedTopic(), settings.outcomesTopic()),
            this::stayMs)
        .thenApply(
            stays ->
                stays.contains(Long.MAX_VALUE)
                    ? OptionalLong.empty()
                    : stays.stream().mapToLong(ms -> ms).max());
  }

  private CompletableFuture<Long> stayMs(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return future(admin.describeConfigs(List.of(resource)).all())
        .thenApply(
            configs -> {
              Config config = requireNonNull(configs.get(resource));
              long retentionMs =
                  Long.parseLong(config.get(TopicConfig.RETENTION_MS_CONFIG).value());
              long segmentMs = Long.parseLong(config.get(TopicConfig.SEGMENT_MS_CONFIG).value());
              boolean deletes =
                  config
                      .get(TopicConfig.CLEANUP_POLICY_CONFIG)
                      .value()
                      .contains(TopicConfig.CLEANUP_POLICY_DELETE);
              return !deletes
                      || retentionMs < 0
                      || Math.max(retentionMs, segmentMs) > Times.MAX_MS / 4
                  ? Long.MAX_VALUE
                  : retentionMs + segmentMs;
            })
        .exceptionallyCompose(
            error ->
                Futures.cause(error) instanceof UnknownTopicOrPartitionException
                    ? completedFuture(0L)
                    : failedFuture(error));
  }

  /** Without the right to describe the transaction, its producer is named by its number alone. */
  private CompletableFuture<OpenTransaction> named(int partition, ProducerState producer) {
    long id = producer.producerId();
    return future(
            admin
                .listTransactions(new ListTransactionsOptions().filterProducerIds(List.of(id)))
                .all())
        .thenApply(found -> found.stream().findFirst().map(TransactionListing::transactionalId))
        .exceptionally(error -> Optional.empty())
        .thenApply(
            name ->
                new OpenTransaction(
                    partition,
                    producer.currentTransactionStartOffset().orElseThrow(),
                    "producer "
                        + id
                        + name.map(text -> " (transactional.id " + Names.quote(text) + ")")
                            .orElse("")));
  }

  private ListOffsetsResult list(
      List<TopicPartition> partitions, OffsetSpec which, IsolationLevel level) {
    return admin.listOffsets(
        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which)),
        new ListOffsetsOptions(level));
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
