package dev.scheduler.server.rig;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.kafka.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own clients, which know nothing of the scheduler but the names of its topics. */
public final class PlainKafka implements AutoCloseable {
  private final KafkaSettings settings;
  private final KafkaProducer<byte[], byte[]> producer;

  public PlainKafka(KafkaSettings settings) {
    this.settings = settings;
    producer = producer(Map.of("linger.ms", 0, "max.request.size", 2 << 20));
  }

  public static int home(String routingKey) {
    return Routing.home(routingKey, TestService.PARTITIONS);
  }

  public static int notHome(String routingKey) {
    return (home(routingKey) + 1) % TestService.PARTITIONS;
  }

  public static <T> T join(Future<T> future) {
    try {
      return future.get();
    } catch (Exception e) {
      throw new AssertionError("a call to Kafka failed", e);
    }
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
    Map<String, Object> all = new HashMap<>(more);
    all.putAll(connection());
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** A record with no key. With a null partition, the producer picks one. */
  public ProducerRecord<byte[], byte[]> record(Integer partition, String value) {
    return new ProducerRecord<>(
        settings.topic(), partition, null, Http.json(value).getBytes(UTF_8));
  }

  public RecordMetadata send(Integer partition, String value) {
    return send(record(partition, value));
  }

  public RecordMetadata send(ProducerRecord<byte[], byte[]> record) {
    return join(producer.send(record));
  }

  public <T> T admin(Function<Admin, Future<T>> call) {
    try (Admin admin = Admin.create(connection())) {
      return join(call.apply(admin));
    }
  }

  /**
   * Waits until all that the topic holds is in the tables, and no longer only in the log. The
   * service commits its offsets after each checkpoint.
   */
  public void awaitCheckpoints() {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    for (int partition = 0; partition < TestService.PARTITIONS; partition++) {
      latest.put(new TopicPartition(settings.topic(), partition), OffsetSpec.latest());
    }
    try (Admin admin = Admin.create(connection())) {
      eventually()
          .until(
              () -> {
                var committed =
                    join(
                        admin
                            .listConsumerGroupOffsets(settings.name())
                            .partitionsToOffsetAndMetadata());
                return join(admin.listOffsets(latest).all()).entrySet().stream()
                    .allMatch(
                        end ->
                            committed.getOrDefault(end.getKey(), new OffsetAndMetadata(0)).offset()
                                == end.getValue().offset());
              });
    }
  }

  /** All that the topic of rejected records holds. */
  public List<ConsumerRecord<byte[], byte[]>> rejected() {
    return all(settings.rejectedTopic());
  }

  /** The events on the topic of outcomes. */
  public List<String> outcomes() {
    return all(settings.outcomesTopic()).stream()
        .map(record -> new String(record.key(), UTF_8) + " " + new String(record.value(), UTF_8))
        .toList();
  }

  private List<ConsumerRecord<byte[], byte[]>> all(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            connection(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(one -> new TopicPartition(topic, one.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long end = consumer.endOffsets(partitions).values().stream().mapToLong(Long::longValue).sum();
      eventually()
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() >= end;
              });
    }
    return records;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private Map<String, Object> connection() {
    return Map.of("bootstrap.servers", settings.bootstrapServers());
  }
}
