package dev.scheduler.bench.chaos.history;

import java.util.Set;

/**
 * What one partition of the topic lost from its end.
 *
 * @param from when the first of the records may have been written
 * @param at when they were removed, while Kafka was down
 * @param records forwarded ones too
 */
public record Cut(int partition, long from, long at, Set<Cut.RecordName> records) {
  /** Names a record, and any copy of it. */
  public record RecordName(String task, Sent.Purpose purpose) {}

  public boolean took(String task, Sent.Purpose purpose) {
    return records.contains(new RecordName(task, purpose));
  }
}
