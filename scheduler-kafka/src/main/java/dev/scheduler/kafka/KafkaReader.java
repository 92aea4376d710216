package dev.scheduler.kafka;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicReader;
import dev.scheduler.core.port.topic.TopicRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A member of the consumer group. It reads from the positions that it is given, never from the
 * group's, and checks them against the topic's id and its oldest and newest offsets (rules 8 and
 * 20).
 */
final class KafkaReader implements TopicReader, ConsumerRebalanceListener {

  private final String topic;
  private final TopicAdmin admin;
  private final Listener listener;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<Integer, Reading> readings = new HashMap<>();

  /** The consumer fetches by topic id, so it can reach a new topic only after new metadata. */
  private final AtomicBoolean metadataChanged = new AtomicBoolean();

  /**
   * A broker that comes back without its tail has closed its connections first. The consumer itself
   * notices a cut by a change of leader, and then throws.
   */
  private final Metric closedConnections;

  private Object closedSoFar;

  KafkaReader(KafkaSettings settings, TopicAdmin admin, String address, Listener listener) {
    topic = settings.topic();
    this.admin = admin;
    this.listener = listener;
    Map<String, Object> ours =
        Map.ofEntries(
            Map.entry("group.id", settings.name()),
            Map.entry("group.protocol", "classic"),
            // Only a member with such an id can be removed by another, once its process has died.
            Map.entry("group.instance.id", KafkaSettings.memberId(address)),
            Map.entry("client.rack", settings.site()),
            Map.entry("partition.assignment.strategy", CooperativeStickyAssignor.class.getName()),
            Map.entry("session.timeout.ms", 6_000),
            Map.entry("heartbeat.interval.ms", 500),
            Map.entry("enable.auto.commit", false),
            Map.entry("auto.offset.reset", "none"),
            Map.entry("allow.auto.create.topics", false),
            Map.entry("isolation.level", "read_committed"),
            // The wait is short, since a partition that is resumed or added waits for the fetch in
            // flight.
            Map.entry("fetch.max.wait.ms", 100),
            Map.entry("max.partition.fetch.bytes", 512 * 1024),
            Map.entry("fetch.max.bytes", 16 << 20),
            Map.entry("max.poll.records", 1_000),
            // Metadata is refreshed often, so that added partitions are read before a call that
            // waits for them gives up.
            Map.entry("metadata.max.age.ms", 3_000));
    consumer =
        new KafkaConsumer<>(
            settings.properties("consumer", ours),
            new ByteArrayDeserializer(),
            new MetadataWatch());
    closedConnections =
        consumer.metrics().entrySet().stream()
            .filter(metric -> metric.getKey().name().equals("connection-close-total"))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElseThrow();
    closedSoFar = closedConnections.metricValue();
    consumer.subscribe(List.of(topic), this);
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    // Each partition needs some position, or the poll would ask the group for one.
    partitions.forEach(partition -> consumer.seek(partition, 0));
    consumer.pause(partitions);
    listener.assigned(numbers(partitions));
  }

  /**
   * Also called for lost partitions. Nothing is flushed or committed: the log has the true offset.
   */
  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    readings.keySet().removeAll(numbers(partitions));
    listener.revoked(numbers(partitions));
  }

  @Override
  public void read(int partition, TopicPosition from) {
    Reading reading = new Reading(new TopicPartition(topic, partition), from);
    readings.put(partition, reading);
    unplace(reading);
  }

  @Override
  public void pause(int partition, boolean paused) {
    Reading reading = readings.get(partition);
    if (reading != null) {
      reading.paused = paused;
      applyPause(reading);
    }
  }

  @Override
  public List<Batch> poll(Duration wait) {
    List<Batch> batches = place();
    if (!batches.isEmpty()) {
      return batches;
    }
    ConsumerRecords<byte[], byte[]> records;
    try {
      boolean placing = readings.values().stream().anyMatch(reading -> !reading.placed);
      records = consumer.poll(placing ? Duration.ofMillis(5) : wait);
    } catch (OffsetOutOfRangeException e) {
      e.partitions().stream()
          .map(partition -> readings.get(partition.partition()))
          .filter(Objects::nonNull)
          .forEach(this::unplace);
      return batches;
    } catch (AuthenticationException e) {
      throw KafkaTopic.explain(e);
    }
    if (lostConnection()
        || (readings.values().stream().anyMatch(reading -> reading.placed)
            && metadataChanged.getAndSet(false)
            && !sameTopic())) {
      readings.values().forEach(this::unplace);
      return batches;
    }
    // nextOffsets() also lists the partitions that moved only past transaction markers and aborted
    // records.
    records
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              Reading reading = readings.get(partition.partition());
              if (reading != null && reading.placed) {
                List<TopicRecord> read =
                    records.records(partition).stream().map(RecordHeaders::read).toList();
                batches.add(
                    reading.advance(
                        0,
                        read,
                        new TopicPosition(reading.position.topicId(), next.offset()),
                        null));
              }
            });
    return batches;
  }

  @Override
  public void commit(int partition, TopicPosition position, Consumer<Boolean> accepted) {
    consumer.commitAsync(
        Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(position.offset())),
        (offsets, error) -> accepted.accept(error == null));
  }

  @Override
  public void interrupt() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    consumer.close(
        CloseOptions.timeout(Duration.ofSeconds(2))
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
  }

  /** Stops reading a partition until its position has been checked. */
  private void unplace(Reading reading) {
    reading.placed = false;
    reading.bounds = null;
    applyPause(reading);
  }

  /**
   * Finds out where the unplaced partitions can go on from, without waiting for Kafka. Each has an
   * answer of its own, so one that has no leader holds up no other.
   */
  private List<Batch> place() {
    List<Batch> batches = new ArrayList<>();
    List<Reading> toAsk = new ArrayList<>();
    for (Reading reading : readings.values()) {
      if (reading.placed) {
        continue;
      }
      CompletableFuture<TopicAdmin.Bounds> bounds = reading.bounds;
      if (bounds == null || bounds.isCompletedExceptionally()) {
        toAsk.add(reading);
      } else if (bounds.isDone() && !bounds.isCompletedExceptionally()) {
        batches.add(place(reading, bounds.join()));
      }
    }
    if (!toAsk.isEmpty()) {
      Map<TopicPartition, CompletableFuture<TopicAdmin.Bounds>> answers =
          admin.bounds(toAsk.stream().map(reading -> reading.partition).toList());
      for (Reading reading : toAsk) {
        reading.bounds =
            requireNonNull(answers.get(reading.partition))
                .exceptionallyComposeAsync(
                    CompletableFuture::failedFuture,
                    CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));
      }
    }
    return batches;
  }

  private Batch place(Reading reading, TopicAdmin.Bounds bounds) {
    long wanted =
        reading.position.topicId().equals(bounds.topicId()) ? reading.position.offset() : 0;
    long offset = Math.min(Math.max(wanted, bounds.start()), bounds.end());
    consumer.seek(reading.partition, offset);
    reading.placed = true;
    applyPause(reading);
    return reading.advance(
        Math.max(0, bounds.start() - wanted),
        List.of(),
        new TopicPosition(bounds.topicId(), offset),
        bounds.end());
  }

  private boolean lostConnection() {
    Object before = closedSoFar;
    closedSoFar = closedConnections.metricValue();
    return !closedSoFar.equals(before);
  }

  /** Whether the topic is known to be the one that is being read. */
  private boolean sameTopic() {
    try {
      String topicId = admin.describe().join().topicId().toString();
      return readings.values().stream()
          .allMatch(reading -> !reading.placed || reading.position.topicId().equals(topicId));
    } catch (CompletionException e) {
      if (e.getCause() instanceof RetriableException) {
        return false;
      }
      throw e;
    }
  }

  private void applyPause(Reading reading) {
    if (reading.paused || !reading.placed) {
      consumer.pause(List.of(reading.partition));
    } else {
      consumer.resume(List.of(reading.partition));
    }
  }

  private static Set<Integer> numbers(Collection<TopicPartition> partitions) {
    return partitions.stream()
        .map(TopicPartition::partition)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Where the reading of one partition stands. */
  private static final class Reading {
    final TopicPartition partition;
    TopicPosition position;
    boolean paused;

    /** Whether the position is known to be in the topic as it now is. */
    boolean placed;

    /** Kafka's answer, if it has been asked since the place was lost. */
    @Nullable CompletableFuture<TopicAdmin.Bounds> bounds;

    Reading(TopicPartition partition, TopicPosition position) {
      this.partition = partition;
      this.position = position;
    }

    Batch advance(long expired, List<TopicRecord> records, TopicPosition to, @Nullable Long end) {
      Batch batch = new Batch(partition.partition(), position, expired, records, to, end);
      position = to;
      return batch;
    }
  }

  /** Kafka tells a deserializer, and nothing else of ours, of each metadata response. */
  private final class MetadataWatch extends ByteArrayDeserializer
      implements ClusterResourceListener {
    @Override
    public void onUpdate(ClusterResource cluster) {
      metadataChanged.set(true);
    }
  }
}
