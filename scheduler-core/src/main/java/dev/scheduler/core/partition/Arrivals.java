package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.RecordTenant;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.settings.TenantSettings;
import dev.scheduler.core.task.QueueKey;
import java.time.Instant;
import java.util.LinkedList;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the records that Kafka delivers into those of this partition, forwards and rejections, and
 * lines them up for the {@link RecordApplier}.
 */
final class Arrivals {
  /** Clients that do not stamp their records give 0, -1, or seconds in place of milliseconds. */
  private static final long EARLIEST_STAMP_MS =
      Instant.parse("2000-01-01T00:00:00Z").toEpochMilli();

  /** One step through the Kafka partition, after which its position is {@code next}. */
  sealed interface Arrival {
    TopicPosition next();
  }

  /**
   * A record whose home is this partition.
   *
   * @param raw present if it may yet be rejected when its turn comes
   */
  record Local(
      TopicPosition next,
      TaskKey key,
      TaskRecord record,
      long publishedMs,
      @Nullable String traceparent,
      @Nullable Origin origin,
      @Nullable TopicRecord raw,
      @Nullable String sender)
      implements Arrival {
    /** The record with all its dependencies. */
    TaskRecord whole() {
      try {
        return record.after().isEmpty()
            ? record
            : RecordParser.parse(requireNonNull(requireNonNull(raw).value()).array());
      } catch (InvalidRecordException e) {
        throw new IllegalStateException("it has been parsed before", e);
      }
    }

    QueueKey queue() {
      return new QueueKey(record.pool(), record.tenant(), record.type(), record.priority());
    }
  }

  /** A record that is forwarded or rejected. It is passed only once it is published (rule 7). */
  record Sent(TopicPosition next, Publisher.Item item, @Nullable Origin origin)
      implements Arrival {}

  /**
   * A forward that counts elsewhere: a late copy of one that was taken before a split gave its key
   * away, or one from a growth that a restore has undone.
   */
  record Repeat(TopicPosition next) implements Arrival {}

  /** An invalid record of an erased tenant. */
  record Dropped(TopicPosition next, @Nullable Origin origin) implements Arrival {}

  /** Records that expired unread. */
  record Gap(TopicPosition next, long count, Publisher.Item report) implements Arrival {}

  /** Kafka has lost its log from this position on. */
  record Cut(TopicPosition next, Publisher.Item report) implements Arrival {}

  /** A record that an heir leaves in Kafka, to read it again once it has inherited. */
  record Withheld(TopicPosition next) implements Arrival {}

  record BatchEnd(TopicPosition next, long bytes) implements Arrival {}

  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // Arrivals in its middle turn into rejections.
  final LinkedList<Arrival> queue = new LinkedList<>();

  private final PartitionContext context;
  private final Territory territory;
  private final Publisher publisher;
  private final QueueAdmission admission;
  private TopicPosition tail;
  private long staleAtSteadyMs;

  Arrivals(PartitionContext context, Publisher publisher, QueueAdmission admission) {
    this.context = context;
    territory = context.territory();
    staleAtSteadyMs = context.steadyMs();
    this.publisher = publisher;
    this.admission = admission;
    tail = context.state().intake().position();
  }

  /** The position after all that has been lined up. */
  TopicPosition tail() {
    return tail;
  }

  /**
   * How long ago a producer last sent a record here that will be the heir's. Until the copying has
   * lasted a while, that is not known.
   */
  long staleAgoMs() {
    return context.steadyMs() - staleAtSteadyMs;
  }

  /** Copying begins, so such records are noticed from now on. */
  void watchForStale() {
    staleAtSteadyMs = context.steadyMs();
  }

  /** Starts from the first offset if the topic is another than before (rule 8). */
  void enterTopic(String topicId) {
    if (!topicId.equals(tail.topicId())) {
      line(new BatchEnd(new TopicPosition(topicId, 0), 0));
    }
  }

  /** Kafka's retention has deleted all before this offset. */
  void skipExpired(long offset) {
    long count = offset - tail.offset();
    if (count > 0) {
      String reason =
          "records-expired: Kafka's retention deleted %d records before they were read"
              .formatted(count);
      line(new Gap(at(offset), count, publisher.report(tail.topicId(), tail.offset(), reason)));
    }
  }

  /**
   * Kafka no longer has what was read from an offset on, or unless {@code exact}, from an earlier
   * one.
   */
  void cut(long offset, long readTo, boolean exact) {
    String reason =
        "records-lost: Kafka's log was cut back to offset %d after it had been read up to %d. Any record that it had acknowledged beyond that is lost"
            .formatted(offset, readTo);
    if (!context.state().format().allows(2)) {
      reason += ". Under format 1, new records below that offset may be lost too";
    } else if (!exact) {
      reason +=
          ". Earlier records have no fingerprints, so new records below that offset may be lost too";
    }
    line(new Cut(at(offset), publisher.report(tail.topicId(), offset, reason)));
  }

  void add(TopicRecord record) {
    line(sort(record));
  }

  /** A batch may end past its last record, and may end before the tail if it was read again. */
  void endBatch(long offset, long bytes) {
    line(new BatchEnd(at(Math.max(offset, tail.offset())), bytes));
  }

  /** Rejects the record whose turn it is. */
  void rejectFirst(String reason) {
    queue.addFirst(rejection((Local) queue.remove(), reason));
  }

  Sent rejection(Local local, String reason) {
    admission.applied(local.queue());
    return new Sent(
        local.next(),
        publisher.reject(local.next().topicId(), requireNonNull(local.raw()), reason),
        local.origin());
  }

  private void line(Arrival arrival) {
    queue.add(arrival);
    tail = arrival.next();
  }

  private TopicPosition at(long offset) {
    return new TopicPosition(tail.topicId(), offset);
  }

  private Arrival sort(TopicRecord raw) {
    String topicId = tail.topicId();
    TopicPosition next = at(raw.offset() + 1);
    boolean turned = territory.turned(at(raw.offset()), context.state().intake().generation());
    if (turned && territory.awaitsBequest()) {
      return new Withheld(next);
    }
    long publishedMs =
        raw.timestampMs() < EARLIEST_STAMP_MS
            ? context.nowMs()
            : Math.min(raw.timestampMs(), Times.MAX_MS);
    context.observer().fetched(context.nowMs() - publishedMs);
    // A record that was copied from another topic may name an origin there, which means nothing
    // here.
    Origin origin =
        raw.origin() != null && raw.origin().topicId().equals(topicId) ? raw.origin() : null;
    if (origin != null && !territory.takesForwardsBy(origin.count())) {
      return new Repeat(next);
    }
    TenantRules rules = context.tenants().rules();
    TaskRecord record;
    try {
      record = RecordParser.parse(raw.value() == null ? null : raw.value().array());
    } catch (InvalidRecordException e) {
      return raw.value() != null && rules.erased(RecordTenant.of(raw.value().array()))
          ? new Dropped(next, origin)
          : new Sent(next, publisher.reject(topicId, raw, String.valueOf(e.getMessage())), origin);
    }
    String id =
        record.id() != null
            ? record.id()
            : raw.madeId() != null ? raw.madeId() : madeId(raw.offset());
    TaskKey key = new TaskKey(record.tenant(), record.orderingKey(), id);
    int hash = Routing.hash(key.routingKey());
    if (territory.count() == 0 || hash % territory.count() != context.state().partition()) {
      if (origin != null && context.state().intake().hasPassed(origin)) {
        return new Repeat(next);
      }
      int count = turned ? territory.turnsTo() : territory.turnsTo() / 2;
      TopicRecord forward =
          new TopicRecord(
              raw.offset(),
              publishedMs,
              raw.value(),
              record.id() == null ? id : null,
              raw.traceparent(),
              null,
              raw.sender());
      return new Sent(
          next,
          publisher.forward(
              topicId, new Outgoing.ToHome(hash % count, key.routingKey(), forward), count),
          origin);
    }
    if (origin == null
        && raw.sender() == null
        && (record.id() != null || key.ordered())
        && territory.bequeaths(key)) {
      staleAtSteadyMs = context.steadyMs();
    }
    TenantSettings tenant = rules.of(key.tenant());
    boolean unchecked = raw.sender() == null && record.describesTask();
    Local local =
        new Local(
            next,
            key,
            record.abridged(),
            publishedMs,
            raw.traceparent(),
            origin,
            record.usesFlows() || (unchecked && tenant.maxOpen() != null) ? raw : null,
            raw.sender());
    if (tenant.erasure() != null) {
      return local;
    }
    String refusal = unchecked ? tenant.refusal(key.tenant(), record.pool()) : null;
    if (refusal == null && record.describesTask()) {
      refusal = admission.refusal(local.queue());
    }
    return refusal == null
        ? local
        : new Sent(next, publisher.reject(topicId, raw, refusal), origin);
  }

  /**
   * The id of a record that has none. It is the same each time that the record is read, and starts
   * with a letter so that no command takes it for a flag.
   */
  private String madeId(long offset) {
    long generation = context.state().intake().generation();
    return "p"
        + context.state().partition()
        + "-"
        + offset
        + "-"
        + tail.topicId()
        + (generation == 0 ? "" : "-g" + generation);
  }
}
