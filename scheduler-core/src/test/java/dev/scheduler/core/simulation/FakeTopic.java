package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The topic: its logs, the ways in which it fails, and what each home must make of it. */
final class FakeTopic implements Topic {
  static final String ID = "topic";

  /** Kafka refuses for ever to take a forward whose value has this in it. */
  static final String UNFORWARDABLE = "unforwardable";

  private record Route(int origin, int home) {}

  final Set<Bytes> outcomes = new LinkedHashSet<>();

  final int founding;

  /** In a run that grows, this judges the records, and not the order of each log. */
  final @Nullable StreamOrder streams;

  private final Timeline timeline;
  private final Faults faults;
  private final Format format;
  private final List<FakeLog> logs = new ArrayList<>();
  private final Map<Route, Published> lastOnRoute = new HashMap<>();
  private IntConsumer changed = partition -> {};
  private int count;

  FakeTopic(
      Timeline timeline,
      Faults faults,
      Format format,
      int partitions,
      @Nullable StreamOrder streams) {
    founding = partitions;
    this.streams = streams;
    this.timeline = timeline;
    this.faults = faults;
    this.format = format;
    grow(partitions);
  }

  void grow(int partitions) {
    while (logs.size() < partitions) {
      logs.add(new FakeLog(logs.size()));
    }
  }

  int partitions() {
    return logs.size();
  }

  void onChange(IntConsumer listener) {
    changed = listener;
  }

  FakeLog log(int partition) {
    return logs.get(partition);
  }

  boolean hasLostRecords() {
    return logs.stream().anyMatch(log -> log.cuts() > 0 || log.start() > 0);
  }

  void produce(int partition, String json, Submission submission) {
    Published record = append(partition, fresh(Bytes.utf8(json)), submission);
    int home = Routing.home(submission.key().routingKey(), logs.size());
    if (streams != null) {
      streams.add(record);
    } else if (record.lacksId()) {
      // Its home follows from the id that it is given, so it may or may not be here.
      log(partition).order.add(record);
    } else if (home == partition) {
      record.binding = true;
      log(partition).order.add(record);
    } else {
      record.previous = lastOnRoute.put(new Route(partition, home), record);
    }
  }

  /** Adds a record at its home. The end of its flow shows that it was applied. */
  void produceOfFlow(int home, String json, TaskKey key) {
    append(
                home,
                fresh(Bytes.utf8(json)),
                new Submission(TaskRecord.Op.SCHEDULE, key, Bytes.EMPTY, null, null))
            .forwarded =
        true;
  }

  /** Adds a record that must be rejected. */
  void produceInvalid(int partition, @Nullable Bytes value) {
    append(partition, fresh(value), null);
  }

  /** Kafka comes back without the last records of a partition. */
  void cut(int partition, int records) {
    FakeLog log = log(partition);
    long offset = Math.max(log.start(), log.end() - records);
    if (offset < log.end()) {
      timeline.trace("partition " + partition, "is cut from " + log.end() + " to " + offset);
      log.cutTo(offset);
      changed.accept(partition);
    }
  }

  /** Retention deletes all but the last records of a partition. */
  void expire(int partition, int kept) {
    FakeLog log = log(partition);
    // Retention that follows a cut can remove all trace of it, and nobody could report that.
    if (log.cuts() == 0 && log.end() - kept > log.start()) {
      timeline.trace("partition " + partition, "expires up to " + (log.end() - kept));
      log.expireTo(log.end() - kept);
      changed.accept(partition);
    }
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> outgoing) {
    CompletableFuture<Void> published = new CompletableFuture<>();
    int refused =
        IntStream.range(0, outgoing.size())
            .filter(index -> refuses(outgoing.get(index)))
            .findFirst()
            .orElse(-1);
    if (refused >= 0 || faults.strikes(Kind.PUBLISH_ERROR)) {
      List<Outgoing> some =
          outgoing.stream().filter(one -> !refuses(one) && timeline.chance(0.5)).toList();
      Exception error =
          refused >= 0 ? new RefusedException(refused, "it is too large") : new TimeoutException();
      timeline.after(
          timeline.upTo(timeline.chance(0.8) ? 5 : 5_000),
          () -> some.forEach(one -> land(one, /* acknowledged= */ false)));
      timeline.after(timeline.upTo(500), () -> published.completeExceptionally(error));
    } else {
      timeline.after(
          timeline.upTo(3), () -> outgoing.forEach(one -> land(one, /* acknowledged= */ true)));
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
          for (int partition = 0; partition < logs.size(); partition++) {
            ends.put(partition, new TopicPosition(ID, log(partition).end()));
          }
          answer.complete(ends);
        });
    return answer;
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return ends();
  }

  private static boolean refuses(Outgoing outgoing) {
    return outgoing instanceof Outgoing.ToHome forward
        && forward.record().value().text().contains(UNFORWARDABLE);
  }

  private void land(Outgoing outgoing, boolean acknowledged) {
    if (outgoing instanceof Outgoing.Ended ended) {
      outcomes.add(ended.event());
    } else if (outgoing instanceof Outgoing.Rejected rejection) {
      for (Published record : log(rejection.partition()).like(rejection.record())) {
        timeline.check(
            record.submission == null || Limits.floods(record.submission.key()),
            "G1: %s is rejected: %s",
            record,
            rejection.reason());
        record.rejected = true;
      }
    } else if (outgoing instanceof Outgoing.ToHome forward) {
      Origin origin = forward.record().origin();
      format.written(origin.generation() > 0 || origin.acknowledgedOffset() >= 0 ? 2 : 1, origin);
      Published original = log(origin.partition()).like(forward.record()).get(0);
      timeline.check(!original.isForward(), "rule 28: %s is forwarded twice", original);
      boolean repeat = !original.forwards.isEmpty();
      Published copy = append(forward.home(), forward.record(), original.submission);
      copy.original = original;
      // A cancel may make no step, so nothing shows whether an earlier copy of it was applied.
      copy.binding = acknowledged && !original.gone() && !(repeat && copy.cancels());
      original.forwards.add(copy);
      original.forwarded |= acknowledged;
      if (streams == null) {
        log(forward.home()).order.add(copy);
      }
      timeline.trace(acknowledged ? "acknowledged" : "unacknowledged", copy);
    }
  }

  private TopicRecord fresh(@Nullable Bytes value) {
    return new TopicRecord(0, timeline.nowMs(), value, null, null, null);
  }

  private Published append(int partition, TopicRecord record, @Nullable Submission submission) {
    FakeLog log = log(partition);
    // A cut cannot be seen if the very same record comes to stand at the same offset again.
    while (log.like(log.atEnd(record)).stream().anyMatch(lost -> lost.cut)) {
      produceInvalid(partition, Bytes.utf8("filler " + count));
    }
    Published published = new Published(count++, partition, log.atEnd(record), submission);
    log.append(published);
    changed.accept(partition);
    return published;
  }
}
