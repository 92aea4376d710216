package dev.scheduler.core.port.topic;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of one partition between two positions.
 *
 * @param expired how many offsets Kafka's retention deleted, unread, before these records
 * @param end where the log ends, if this batch only says where the reader has found its place
 */
public record Batch(
    int partition,
    TopicPosition from,
    long expired,
    List<TopicRecord> records,
    TopicPosition to,
    @Nullable Long end) {
  /** A record's objects, and those that parsing it makes. */
  private static final int RECORD_OVERHEAD_BYTES = 256;

  public Batch(
      int partition,
      TopicPosition from,
      long expired,
      List<TopicRecord> records,
      TopicPosition to) {
    this(partition, from, expired, records, to, null);
  }

  public long bytes() {
    long bytes = 0;
    for (TopicRecord record : records) {
      bytes += RECORD_OVERHEAD_BYTES + (record.value() == null ? 0 : record.value().length());
    }
    return bytes;
  }
}
