package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.port.topic.TopicRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads the topic of rejections, so that its records can be sent again. */
public record RejectedRecords(KafkaSettings settings) {
  private static final int OFFSET_BITS = 48;
  private static final int PAGE_RECORDS = 500;
  private static final int PAGE_BYTES = 4 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /**
   * Some records. Each has a made id, which is the same each time that it is read.
   *
   * @param next where to go on, or null at the end
   */
  public record Page(List<TopicRecord> records, @Nullable Long next) {}

  /**
   * A place counts through the topic's partitions in turn. It has the partition in its highest 16
   * bits.
   */
  Page read(long place, long sinceMs, Predicate<TopicRecord> wanted) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            settings.properties(
                "rejections",
                Map.of(
                    "default.api.timeout.ms",
                    PATIENCE.toMillis(),
                    "request.timeout.ms",
                    PATIENCE.toMillis(),
                    "fetch.max.wait.ms",
                    50,
                    "auto.offset.reset",
                    "earliest",
                    "allow.auto.create.topics",
                    false)),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      int number = (int) (place >>> OFFSET_BITS);
      int partitions = consumer.partitionsFor(settings.rejectedTopic()).size();
      if (number >= partitions) {
        return new Page(List.of(), null);
      }
      TopicPartition partition = new TopicPartition(settings.rejectedTopic(), number);
      consumer.assign(List.of(partition));
      long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      OffsetAndTimestamp first =
          consumer.offsetsForTimes(Map.of(partition, sinceMs)).get(partition);
      long offset =
          Math.max(place & ((1L << OFFSET_BITS) - 1), first == null ? end : first.offset());
      consumer.seek(partition, offset);
      List<TopicRecord> records = new ArrayList<>();
      long bytes = 0;
      for (long untilNanos = System.nanoTime() + PATIENCE.toNanos() / 2;
          offset < end
              && records.size() < PAGE_RECORDS
              && bytes < PAGE_BYTES
              && System.nanoTime() - untilNanos < 0;
          offset = consumer.position(partition)) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
          TopicRecord read = identified(record);
          if (record.value() != null && wanted.test(read)) {
            records.add(read);
            bytes += record.value().length;
          }
        }
      }
      return new Page(
          records,
          offset < end
              ? Long.valueOf(((long) number << OFFSET_BITS) | offset)
              : number + 1 < partitions ? Long.valueOf((number + 1L) << OFFSET_BITS) : null);
    }
  }

  private static TopicRecord identified(ConsumerRecord<byte[], byte[]> record) {
    TopicRecord read = RecordHeaders.read(record);
    // A rejection may be published twice, so the id goes by where the record first was.
    String made =
        "r"
            + header(record, "scheduler-partition")
            + "-"
            + header(record, "scheduler-offset")
            + "-"
            + Integer.toUnsignedString(Arrays.hashCode(record.value()), Character.MAX_RADIX);
    return new TopicRecord(
        read.offset(),
        -1,
        read.value(),
        requireNonNullElse(read.madeId(), made),
        read.traceparent(),
        null);
  }

  private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
  }
}
