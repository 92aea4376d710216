package dev.scheduler.core.simulation;

import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** One partition of the topic. It remembers the records that it has lost. */
final class FakeLog {
  final RecordOrder order = new RecordOrder();

  /** All that it has ever had. */
  final List<Published> history = new ArrayList<>();

  /** The offsets of the cuts that took records which an owner had durably passed. */
  final List<Long> knowableCuts = new ArrayList<>();

  private final int partition;
  private final List<Published> byOffset = new ArrayList<>();
  private long start;
  private long highestEnd;
  private long committed;
  private int cuts;

  FakeLog(int partition) {
    this.partition = partition;
  }

  long start() {
    return start;
  }

  long end() {
    return byOffset.size();
  }

  int cuts() {
    return cuts;
  }

  TopicRecord atEnd(TopicRecord record) {
    return new TopicRecord(
        end(),
        record.timestampMs(),
        record.value(),
        record.madeId(),
        record.traceparent(),
        record.origin());
  }

  void append(Published record) {
    record.reusesOffset = end() < highestEnd;
    history.add(record);
    byOffset.add(record);
    highestEnd = Math.max(highestEnd, end());
  }

  /** Those that have had this record's offset, time and value. */
  List<Published> like(TopicRecord record) {
    return history.stream()
        .filter(one -> one.offset() == record.offset())
        .filter(one -> one.record.timestampMs() == record.timestampMs())
        .filter(one -> Objects.equals(one.record.value(), record.value()))
        .toList();
  }

  void committed(long offset) {
    committed = Math.max(committed, offset);
  }

  void cutTo(long offset) {
    List<Published> lost = byOffset.subList((int) offset, byOffset.size());
    lost.forEach(record -> record.cut = true);
    lost.clear();
    cuts++;
    // With no record left before the cut, nothing can be compared.
    if (offset < committed && (offset > start || start == 0)) {
      knowableCuts.add(offset);
    }
  }

  void expireTo(long offset) {
    for (; start < offset; start++) {
      byOffset.get((int) start).expired = true;
    }
    if (offset > committed) {
      order.recordsExpired();
    }
  }

  /** Where a consumer that asks for a position finds itself. */
  Batch place(TopicPosition from) {
    long offset = Math.min(Math.max(from.offset(), start), end());
    return new Batch(
        partition,
        from,
        Math.max(0, start - from.offset()),
        List.of(),
        new TopicPosition(FakeTopic.ID, offset),
        end());
  }

  Batch read(TopicPosition from, int limit) {
    int to = (int) Math.min(end(), from.offset() + limit);
    List<Published> some = byOffset.subList((int) from.offset(), to);
    some.forEach(record -> record.read = true);
    return new Batch(
        partition,
        from,
        0,
        some.stream().map(one -> one.record).toList(),
        new TopicPosition(FakeTopic.ID, to));
  }

  /** Whether every record before an offset is durably applied, forwarded or rejected. */
  boolean settledBefore(long offset) {
    return passed(record -> record.offset() < offset && !record.reusesOffset);
  }

  /** Whether all records are. One with no id must have its task, wherever its home is. */
  boolean settled(Predicate<Published> hasTask) {
    return passed(record -> true)
        && history.stream()
            .filter(record -> record.lacksId() && !record.isForward())
            .allMatch(record -> record.excused() || hasTask.test(record));
  }

  private boolean passed(Predicate<Published> chosen) {
    return order.settled(chosen)
        && history.stream()
            .filter(record -> chosen.test(record) && !record.gone())
            .filter(record -> !record.isForward() && !record.binding && !record.lacksId())
            .allMatch(record -> record.submission == null ? record.rejected : record.forwarded);
  }
}
