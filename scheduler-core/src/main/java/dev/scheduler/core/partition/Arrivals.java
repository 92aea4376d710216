package dev.scheduler.core.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the records that Kafka delivers, and publishes those that belong elsewhere. A record may be
 * applied only when its forward or rejection is acknowledged (rule 7).
 */
final class Arrivals {
  private static final int REJECTED_VALUE_BYTES = 512;

  /** One step through the Kafka partition. */
  sealed interface Arrival {}

  /** A record whose home is this partition. */
  record Local(
      TopicPosition next,
      TaskKey key,
      TaskRecord record,
      long publishedMs,
      @Nullable String traceparent,
      @Nullable Origin origin)
      implements Arrival {}

  /** A record that goes elsewhere, as part of the publication with this number. */
  record Forward(TopicPosition next, int home, long publication) implements Arrival {}

  record Rejected(TopicPosition next, Rejection rejection, long publication) implements Arrival {}

  /** Records that expired unread. */
  record Gap(TopicPosition next, long count, long publication) implements Arrival {}

  record BatchEnd(TopicPosition next, long bytes) implements Arrival {}

  final Deque<Arrival> queue = new ArrayDeque<>();

  private final PartitionContext context;
  private final int partitions;
  private final Function<List<Outgoing>, CompletableFuture<Void>> publisher;
  private final RejectionTable rejectionTable;

  /** By home, the offset of the last forward, whether or not it has been published. */
  private final Map<Integer, Long> sent;

  private TopicPosition tail;
  private List<Outgoing> outgoing = new ArrayList<>();
  private List<Rejection> rejections = new ArrayList<>();
  private long started;
  private long acknowledged;

  Arrivals(
      PartitionContext context,
      int partitions,
      Function<List<Outgoing>, CompletableFuture<Void>> publisher,
      RejectionTable rejectionTable) {
    this.context = context;
    this.partitions = partitions;
    this.publisher = publisher;
    this.rejectionTable = rejectionTable;
    tail = context.state().intake().position();
    sent = new HashMap<>(context.state().intake().sent());
  }

  /** Takes a batch, unless it was read for an earlier owner and does not follow the last one. */
  boolean add(Batch batch) {
    if (!batch.from().equals(tail)) {
      return false;
    }
    String topicId = batch.to().topicId();
    if (!topicId.equals(tail.topicId())) {
      sent.clear();
      tail = new TopicPosition(topicId, 0);
      queue.add(new BatchEnd(tail, 0));
    }
    if (batch.expired() > 0) {
      String reason =
          "records-expired: Kafka's retention deleted %d records before they were read"
              .formatted(batch.expired());
      rejections.add(new Rejection(context.nowMs(), batch.partition(), tail.offset(), reason, ""));
      queue.add(
          new Gap(
              new TopicPosition(topicId, tail.offset() + batch.expired()),
              batch.expired(),
              started + 1));
    }
    batch.records().forEach(record -> queue.add(sort(topicId, record)));
    tail = batch.to();
    queue.add(new BatchEnd(tail, batch.bytes()));
    return true;
  }

  boolean acknowledged(long publication) {
    return publication <= acknowledged;
  }

  /** One publication is in flight at a time, and is sent again whole until it succeeds. */
  void publish() {
    if (started > acknowledged || (outgoing.isEmpty() && rejections.isEmpty())) {
      return;
    }
    started++;
    CompletableFuture<Void> published =
        outgoing.isEmpty() ? Futures.done() : publisher.apply(outgoing);
    context.watch(
        published.runAfterBoth(
            rejectionTable.put(rejections, context.nowMs()), () -> acknowledged++));
    outgoing = new ArrayList<>();
    rejections = new ArrayList<>();
  }

  private Arrival sort(String topicId, TopicRecord raw) {
    int partition = context.state().partition();
    TopicPosition next = new TopicPosition(topicId, raw.offset() + 1);
    long publishedMs =
        raw.timestampMs() < 0 ? context.nowMs() : Math.min(raw.timestampMs(), Times.MAX_MS);
    context.observer().fetched(context.nowMs() - publishedMs);
    TaskRecord record;
    try {
      record = RecordParser.parse(raw.value() == null ? null : raw.value().array());
    } catch (InvalidRecordException e) {
      return reject(next, raw, publishedMs, String.valueOf(e.getMessage()));
    }
    String id =
        record.id() != null
            ? record.id()
            : raw.madeId() != null ? raw.madeId() : madeId(topicId, raw.offset());
    TaskKey key = new TaskKey(record.tenant(), record.orderingKey(), id);
    int home = Routing.home(key.routingKey(), partitions);
    if (home == partition) {
      // An origin in another topic is that of a copied record, and says nothing here.
      Origin origin =
          raw.origin() != null && raw.origin().topicId().equals(topicId) ? raw.origin() : null;
      return new Local(
          next,
          key,
          record,
          publishedMs,
          record.traceparent() != null ? record.traceparent() : raw.traceparent(),
          origin);
    }
    Origin origin =
        new Origin(
            topicId,
            partition,
            raw.offset(),
            requireNonNullElse(sent.put(home, raw.offset()), -1L));
    TopicRecord forward =
        new TopicRecord(
            raw.offset(),
            publishedMs,
            raw.value(),
            record.id() == null ? id : null,
            raw.traceparent(),
            origin);
    outgoing.add(new Outgoing.ToHome(home, key.routingKey(), forward));
    return new Forward(next, home, started + 1);
  }

  /**
   * The same each time that the record is read, and never one that starts like a command's flag.
   */
  private String madeId(String topicId, long offset) {
    return "p" + context.state().partition() + "-" + offset + "-" + topicId;
  }

  private Arrival reject(TopicPosition next, TopicRecord raw, long publishedMs, String reason) {
    int partition = context.state().partition();
    byte[] value = raw.value() == null ? new byte[0] : raw.value().array();
    String start = new String(value, 0, Math.min(value.length, REJECTED_VALUE_BYTES), UTF_8);
    // The record's own time makes a repeat overwrite the row, but is no use if it is out of the
    // list's range.
    boolean listable =
        publishedMs <= context.nowMs()
            && publishedMs > context.nowMs() - RejectionTable.KEEP_MS / 2;
    Rejection rejection =
        new Rejection(
            listable ? publishedMs : context.nowMs(), partition, raw.offset(), reason, start);
    rejections.add(rejection);
    outgoing.add(new Outgoing.Rejected(partition, raw, reason));
    return new Rejected(next, rejection, started + 1);
  }
}
