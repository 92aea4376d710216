package dev.scheduler.core.actor;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicReader;
import dev.scheduler.core.port.topic.TopicRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A topic of one partition, whose group and consumer a test can steer. */
final class FakeTopic implements Topic {
  /** Whether the group lets a new reader join, and accepts commits. */
  volatile boolean admits = true;

  volatile TopicPosition committed = TopicPosition.NONE;

  final AtomicInteger readers = new AtomicInteger();
  final AtomicInteger closedReaders = new AtomicInteger();
  final AtomicInteger refusedCommits = new AtomicInteger();

  /** Completed when a reader is interrupted. */
  final CompletableFuture<Void> interrupted = new CompletableFuture<>();

  /** Each runs once, on the consumer's thread, before a poll fetches. */
  final Queue<Runnable> inPoll = new ConcurrentLinkedQueue<>();

  /** Each runs once, in the poll that tells of an accepted commit. */
  final Queue<Runnable> afterAcceptedCommit = new ConcurrentLinkedQueue<>();

  /** Each runs once, when a reader is given its position. */
  final Queue<Runnable> onRead = new ConcurrentLinkedQueue<>();

  private final List<TopicRecord> records = new CopyOnWriteArrayList<>();

  synchronized void add(String id) {
    Bytes value = Bytes.utf8("{\"type\":\"t\",\"id\":\"" + id + "\"}");
    records.add(new TopicRecord(records.size(), -1, value, null, null, null));
  }

  synchronized void add(String id, String payload) {
    Bytes value =
        Bytes.utf8("{\"type\":\"t\",\"id\":\"%s\",\"payload\":\"%s\"}".formatted(id, payload));
    records.add(new TopicRecord(records.size(), -1, value, null, null, null));
  }

  TopicPosition end() {
    return new TopicPosition("topic", records.size());
  }

  TopicReader reader(TopicReader.Listener listener) {
    readers.incrementAndGet();
    return new Reader(listener);
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> outgoing) {
    return failedFuture(new IllegalStateException("a lone partition forwards nothing"));
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    return completedFuture(Map.of(0, end()));
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return ends();
  }

  private static void runOne(Queue<Runnable> steps) {
    Optional.ofNullable(steps.poll()).ifPresent(Runnable::run);
  }

  private final class Reader implements TopicReader {
    private final Listener listener;
    private final List<Consumer<Boolean>> commits = new ArrayList<>();
    private final AtomicBoolean joined = new AtomicBoolean();
    private TopicPosition position;
    private boolean paused;
    private boolean placed;

    Reader(Listener listener) {
      this.listener = listener;
    }

    @Override
    public List<Batch> poll(Duration wait) {
      if (admits && !joined.getAndSet(true)) {
        listener.assigned(Set.of(0));
      }
      commits.forEach(this::answer);
      commits.clear();
      runOne(inPoll);
      TopicPosition from = position;
      TopicPosition end = end();
      if (from != null && !placed) {
        placed = true;
        position = new TopicPosition(end.topicId(), from.offset());
        return List.of(new Batch(0, from, 0, List.of(), position, end.offset()));
      }
      if (from == null || paused || from.equals(end)) {
        LockSupport.parkNanos(Math.min(wait.toNanos(), Duration.ofMillis(5).toNanos()));
        return List.of();
      }
      position = end;
      List<TopicRecord> read =
          List.copyOf(records).subList((int) from.offset(), (int) end.offset());
      return List.of(new Batch(0, from, 0, read, end));
    }

    private void answer(Consumer<Boolean> commit) {
      boolean accepted = admits;
      commit.accept(accepted);
      if (accepted) {
        runOne(afterAcceptedCommit);
      } else {
        refusedCommits.incrementAndGet();
      }
    }

    @Override
    public void read(int partition, TopicPosition from) {
      runOne(onRead);
      position = from;
      paused = false;
      placed = false;
    }

    @Override
    public void pause(int partition, boolean pause) {
      paused = pause;
    }

    @Override
    public void commit(int partition, TopicPosition durable, Consumer<Boolean> accepted) {
      committed = durable;
      commits.add(accepted);
    }

    @Override
    public void interrupt() {
      interrupted.complete(null);
    }

    @Override
    public void close() {
      closedReaders.incrementAndGet();
    }
  }
}
