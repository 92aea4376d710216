package dev.scheduler.core.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.RecordTenant;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.IntakeState;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends forwards to their homes, and rejections to their topic and table (rule 7). One publication
 * is in flight at a time, and is sent again whole until it succeeds.
 */
final class Publisher {
  private static final int REJECTED_VALUE_BYTES = 512;

  /** The offsets of one generation of one topic. */
  private record Numbering(String topicId, long generation) {}

  /** Something to publish. A forward that Kafka refuses turns into a rejection. */
  static final class Item {
    private final Numbering numbering;
    private final @Nullable TopicRecord record;
    private Outgoing.@Nullable ToHome forward;
    private @Nullable Rejection rejection;
    private boolean published;
    private int count;

    private Item(Numbering numbering, @Nullable TopicRecord record) {
      this.numbering = numbering;
      this.record = record;
    }

    boolean published() {
      return published;
    }

    Outgoing.@Nullable ToHome forward() {
      return forward;
    }

    @Nullable Rejection rejection() {
      return rejection;
    }
  }

  private final PartitionContext context;
  private final RetryingStore calls;
  private final Topic topic;
  private final RejectionTable table;
  private final Deque<Item> waiting = new ArrayDeque<>();

  /** By home, the offset of the last forward that Kafka has acknowledged. */
  private Map<Integer, Long> acknowledged;

  private Numbering numbering;
  private boolean inFlight;
  private @Nullable Item last;

  Publisher(PartitionContext context, RetryingStore calls, Topic topic) {
    this.context = context;
    this.calls = calls;
    this.topic = topic;
    table = new RejectionTable(calls);
    IntakeState state = context.state().intake();
    acknowledged = new HashMap<>(state.sent());
    numbering = new Numbering(state.position().topicId(), state.generation());
  }

  /** Sends a record to its home among so many partitions. */
  Item forward(String topicId, Outgoing.ToHome forward, int count) {
    Item item = add(topicId, forward.record());
    item.forward = forward;
    item.count = count == context.territory().founding() ? 0 : count;
    return item;
  }

  Item reject(String topicId, TopicRecord record, String reason) {
    Item item = add(topicId, record);
    item.rejection = rejection(record, reason);
    return item;
  }

  /** Lists among the rejections that records are gone, from an offset on. */
  Item report(String topicId, long offset, String reason) {
    Item item = add(topicId, null);
    item.rejection =
        new Rejection(context.nowMs(), context.state().partition(), offset, reason, "", "");
    return item;
  }

  /** Tells whether all that it has been given up to now is published. */
  BooleanSupplier caughtUp() {
    Item upTo = last;
    return () -> upTo == null || upTo.published;
  }

  /** Starts the next publication, unless one is in flight. */
  void run() {
    if (inFlight || waiting.isEmpty()) {
      return;
    }
    if (!waiting.element().numbering.equals(numbering)) {
      numbering = waiting.element().numbering;
      acknowledged = new HashMap<>();
    }
    List<Item> items = new ArrayList<>();
    while (!waiting.isEmpty() && waiting.element().numbering.equals(numbering)) {
      items.add(waiting.remove());
    }
    inFlight = true;
    // The records' fingerprints and generation are committed first. Otherwise a successor could
    // miss a cut, and send other records under offsets that the homes have passed (rule 20).
    context.journal().afterCommit(() -> context.watch(send(items)));
  }

  private Item add(String topicId, @Nullable TopicRecord record) {
    Item item = new Item(new Numbering(topicId, context.state().intake().generation()), record);
    waiting.add(item);
    last = item;
    return item;
  }

  private CompletableFuture<Void> send(List<Item> items) {
    List<Item> withRecords = items.stream().filter(item -> item.record != null).toList();
    Map<Integer, Long> sent = new HashMap<>(acknowledged);
    List<Outgoing> outgoing = withRecords.stream().map(item -> outgoing(item, sent)).toList();
    return calls
        .insist(() -> publish(outgoing))
        .thenCompose(
            refused -> {
              if (refused.isPresent()) {
                // The refused forward becomes a rejection. Later forwards have named it as their
                // predecessor, so all are sent anew.
                Item item = withRecords.get(refused.get().index());
                item.forward = null;
                item.rejection =
                    rejection(
                        requireNonNull(item.record),
                        "it belongs in another partition, and Kafka refuses it there: "
                            + refused.get().getMessage());
                return send(items);
              }
              List<Rejection> rejections =
                  items.stream().map(Item::rejection).filter(Objects::nonNull).toList();
              return table
                  .put(rejections, context.nowMs())
                  .thenRun(
                      () -> {
                        items.forEach(item -> item.published = true);
                        last = waiting.peekLast();
                        acknowledged = sent;
                        inFlight = false;
                      });
            });
  }

  private CompletableFuture<Optional<RefusedException>> publish(List<Outgoing> outgoing) {
    return (outgoing.isEmpty() ? Futures.done() : topic.publish(outgoing))
        .thenApply(done -> Optional.<RefusedException>empty())
        .exceptionallyCompose(
            error ->
                Futures.cause(error) instanceof RefusedException refused
                        && outgoing.get(refused.index()) instanceof Outgoing.ToHome
                    ? completedFuture(Optional.of(refused))
                    : failedFuture(error));
  }

  private Outgoing outgoing(Item item, Map<Integer, Long> sent) {
    TopicRecord record = requireNonNull(item.record);
    int partition = context.state().partition();
    if (item.forward == null) {
      return new Outgoing.Rejected(partition, record, requireNonNull(item.rejection).reason());
    }
    int home = item.forward.home();
    Origin origin =
        new Origin(
            numbering.topicId(),
            partition,
            record.offset(),
            requireNonNullElse(sent.put(home, record.offset()), -1L),
            numbering.generation(),
            context.state().format().allows(2) ? acknowledged.getOrDefault(home, -1L) : -1,
            item.count);
    return new Outgoing.ToHome(
        home,
        item.forward.routingKey(),
        new TopicRecord(
            record.offset(),
            record.timestampMs(),
            record.value(),
            record.madeId(),
            record.traceparent(),
            origin,
            record.sender()));
  }

  private Rejection rejection(TopicRecord record, String reason) {
    byte[] value = requireNonNullElse(record.value(), Bytes.EMPTY).array();
    // Under the record's own time, a repeat overwrites the row. But no list would reach a row whose
    // time is far off.
    long nowMs = context.nowMs();
    boolean listable =
        record.timestampMs() <= nowMs && record.timestampMs() > nowMs - RejectionTable.KEEP_MS / 2;
    return new Rejection(
        listable ? record.timestampMs() : nowMs,
        context.state().partition(),
        record.offset(),
        reason,
        new String(value, 0, Math.min(value.length, REJECTED_VALUE_BYTES), UTF_8),
        RecordTenant.of(value));
  }
}
