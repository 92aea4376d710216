package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The topic, and the order in which each home must apply the records on it (rule 7). */
final class FakeTopic implements Topic {
  static final String ID = "topic";

  /** A record at an offset, of its home's partition or of the one that must forward it. */
  record Placed(long offset, Submission submission) {}

  /** Where an invalid record is. */
  record Invalid(int partition, long offset) {}

  private record Route(int origin, int home) {}

  final Set<Invalid> invalid = new LinkedHashSet<>();
  final Set<Invalid> rejected = new LinkedHashSet<>();

  private final Timeline timeline;
  private final Faults faults;
  private final List<List<TopicRecord>> records = new ArrayList<>();
  private final List<Deque<Placed>> unapplied = new ArrayList<>();
  private final Map<Route, Deque<Placed>> unforwarded = new LinkedHashMap<>();
  private IntConsumer grew = partition -> {};

  FakeTopic(Timeline timeline, Faults faults, int partitions) {
    this.timeline = timeline;
    this.faults = faults;
    for (int partition = 0; partition < partitions; partition++) {
      records.add(new ArrayList<>());
      unapplied.add(new ArrayDeque<>());
    }
  }

  void onGrowth(IntConsumer listener) {
    grew = listener;
  }

  long end(int partition) {
    return records.get(partition).size();
  }

  void produce(int partition, String json, Submission submission) {
    int home = Routing.home(submission.key().routingKey(), records.size());
    Deque<Placed> queue = home == partition ? unapplied(home) : unforwarded(partition, home);
    queue.add(new Placed(end(partition), submission));
    append(partition, new TopicRecord(0, timeline.nowMs(), Bytes.utf8(json), null, null, null));
  }

  void produceInvalid(int partition, @Nullable Bytes value) {
    invalid.add(new Invalid(partition, end(partition)));
    append(partition, new TopicRecord(0, timeline.nowMs(), value, null, null, null));
  }

  Batch read(int partition, TopicPosition from, int limit) {
    int to = (int) Math.min(end(partition), from.offset() + limit);
    List<TopicRecord> some = List.copyOf(records.get(partition).subList((int) from.offset(), to));
    return new Batch(partition, from, 0, some, new TopicPosition(ID, to));
  }

  /** What a home has yet to apply durably. The model takes from it. */
  Deque<Placed> unapplied(int home) {
    return unapplied.get(home);
  }

  /** Whether every record before an offset is durably applied, forwarded or rejected. */
  boolean settledBefore(int partition, long offset) {
    Stream<Deque<Placed>> forwards =
        IntStream.range(0, records.size()).mapToObj(home -> unforwarded(partition, home));
    return Stream.concat(Stream.of(unapplied(partition)), forwards)
            .allMatch(queue -> queue.isEmpty() || queue.element().offset() >= offset)
        && invalid.stream()
            .filter(record -> record.partition() == partition && record.offset() < offset)
            .allMatch(rejected::contains);
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> outgoing) {
    CompletableFuture<Void> published = new CompletableFuture<>();
    if (faults.strikes(Kind.PUBLISH_ERROR)) {
      List<Outgoing> some = outgoing.stream().filter(any -> timeline.chance(0.5)).toList();
      timeline.after(
          timeline.upTo(timeline.chance(0.8) ? 5 : 5_000), () -> some.forEach(this::land));
      timeline.after(
          timeline.upTo(500), () -> published.completeExceptionally(new TimeoutException()));
    } else {
      timeline.after(timeline.upTo(3), () -> outgoing.forEach(this::land));
      timeline.after(4, () -> published.complete(null));
    }
    return published;
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    CompletableFuture<Map<Integer, TopicPosition>> answer = new CompletableFuture<>();
    timeline.after(
        1,
        () -> {
          Map<Integer, TopicPosition> ends = new TreeMap<>();
          for (int partition = 0; partition < records.size(); partition++) {
            ends.put(partition, new TopicPosition(ID, end(partition)));
          }
          answer.complete(ends);
        });
    return answer;
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return ends();
  }

  private void land(Outgoing outgoing) {
    if (outgoing instanceof Outgoing.Rejected rejection) {
      rejected.add(new Invalid(rejection.partition(), rejection.record().offset()));
    } else if (outgoing instanceof Outgoing.ToHome forward) {
      Origin origin = forward.record().origin();
      Deque<Placed> waiting = unforwarded(origin.partition(), forward.home());
      if (!waiting.isEmpty() && waiting.element().offset() == origin.offset()) {
        unapplied(forward.home())
            .add(new Placed(end(forward.home()), waiting.remove().submission()));
      }
      append(forward.home(), forward.record());
    }
  }

  private void append(int partition, TopicRecord record) {
    records
        .get(partition)
        .add(
            new TopicRecord(
                end(partition),
                record.timestampMs(),
                record.value(),
                record.madeId(),
                record.traceparent(),
                record.origin()));
    grew.accept(partition);
  }

  private Deque<Placed> unforwarded(int origin, int home) {
    return unforwarded.computeIfAbsent(new Route(origin, home), first -> new ArrayDeque<>());
  }
}
