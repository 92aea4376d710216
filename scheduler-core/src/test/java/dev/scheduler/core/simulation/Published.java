package dev.scheduler.core.simulation;

import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record that has been in a partition's log, and what has become of it there. */
final class Published {
  final int number;
  final int partition;
  final TopicRecord record;

  /** Null if the record is invalid, or Kafka will refuse to forward it. */
  final @Nullable Submission submission;

  /** The record that this is a forward of, or else this one. */
  Published original = this;

  /** The last record that must be forwarded from the same partition to the same home. */
  @Nullable Published previous;

  final List<Published> forwards = new ArrayList<>();

  /** Whether its partition must apply it, unless an earlier copy has had its effect. */
  boolean binding;

  /** Whether Kafka has acknowledged a forward of it. */
  boolean forwarded;

  boolean rejected;
  boolean read;
  boolean cut;
  boolean expired;

  /** Whether another record has had its offset, so that a position may mean either. */
  boolean reusesOffset;

  Published(int number, int partition, TopicRecord record, @Nullable Submission submission) {
    this.number = number;
    this.partition = partition;
    this.record = record;
    this.submission = submission;
  }

  long offset() {
    return record.offset();
  }

  boolean gone() {
    return cut || expired;
  }

  boolean isForward() {
    return original.number != number;
  }

  boolean cancels() {
    return submission.op() == TaskRecord.Op.CANCEL;
  }

  boolean lacksId() {
    return submission != null && submission.key().id().isEmpty();
  }

  /** Whether Kafka has lost it or a forward of it, or it was rejected. It may then do nothing. */
  boolean excused() {
    return gone()
        || rejected
        || forwards.stream().anyMatch(forward -> forward.gone() || forward.rejected);
  }

  boolean names(TaskKey key) {
    String madeId = "p" + original.partition + "-" + original.offset() + "-" + FakeTopic.ID;
    return lacksId() ? key.id().startsWith(madeId) : submission.key().equals(key);
  }

  @Override
  public String toString() {
    return "offset %d of partition %d (%s, from %s)"
        .formatted(
            offset(),
            partition,
            submission == null ? "invalid" : submission.key(),
            record.origin());
  }
}
