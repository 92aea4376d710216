package dev.scheduler.core.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** One Kafka partition and its consumer. A test can cut the log, expire it or replace its topic. */
final class FakeLog implements Topic {
  final List<Outgoing> published = new ArrayList<>();

  /** A forward with a longer value than this is refused. */
  int mostForwardBytes = Integer.MAX_VALUE;

  private final NavigableMap<Long, TopicRecord> records = new TreeMap<>();
  private String topicId = "topic";
  private long start;
  private long end;
  private TopicPosition position;
  private boolean placed;

  TopicPosition end() {
    return new TopicPosition(topicId, end);
  }

  void append(String value, long timestampMs, Origin origin) {
    records.put(end, new TopicRecord(end, timestampMs, Bytes.utf8(value), null, null, origin));
    end++;
  }

  /** Uses up offsets with no record to read, as a transaction's markers do. */
  void skip(long offsets) {
    end += offsets;
  }

  /** Deletes all records, and so many more that nobody has read. */
  void expire(long unread) {
    end += unread;
    start = end;
    records.clear();
    placed = false;
  }

  void cutTo(long offset) {
    records.tailMap(offset).clear();
    end = offset;
    placed = false;
  }

  void recreate(String id) {
    topicId = id;
    start = 0;
    cutTo(0);
  }

  /** Null stops the consumer. */
  void read(TopicPosition from) {
    position = from;
    placed = false;
  }

  boolean behind() {
    return position != null && (!placed || position.offset() != end);
  }

  /** The next batch, or null if there is none. */
  Batch poll() {
    TopicPosition from = position;
    if (!behind()) {
      return null;
    }
    if (!placed) {
      placed = true;
      long wanted = from.topicId().equals(topicId) ? from.offset() : 0;
      position = new TopicPosition(topicId, Math.min(Math.max(wanted, start), end));
      return new Batch(0, from, Math.max(0, start - wanted), List.of(), position, end);
    }
    position = new TopicPosition(topicId, Math.min(end, from.offset() + 700));
    return new Batch(
        0,
        from,
        0,
        List.copyOf(records.subMap(from.offset(), position.offset()).values()),
        position);
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> outgoing) {
    for (int index = 0; index < outgoing.size(); index++) {
      if (outgoing.get(index) instanceof Outgoing.ToHome forward
          && forward.record().value().length() > mostForwardBytes) {
        return failedFuture(new RefusedException(index, "it is too large"));
      }
    }
    published.addAll(outgoing);
    return Futures.done();
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    return completedFuture(Map.of(0, end()));
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return ends();
  }
}
