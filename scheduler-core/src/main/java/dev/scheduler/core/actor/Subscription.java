package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A partition's end of the stream of batches from Intake. A stream that has a hole is read anew.
 */
final class Subscription {
  private static final AtomicLong STREAMS = new AtomicLong();

  private final int partition;
  private final LocalActors local;
  private final ActorRef<PartitionActor.Command> self;
  private long stream;
  private long batches;
  private long checkpoints;
  private long receivedBytes;
  private long consumedBytes;
  private TopicPosition received;
  private TopicPosition durable;

  Subscription(
      int partition, TopicPosition from, LocalActors local, ActorRef<PartitionActor.Command> self) {
    this.partition = partition;
    this.local = local;
    this.self = self;
    received = from;
    durable = from;
  }

  /** Whether these records are the next. */
  boolean accept(PartitionActor.Records records) {
    if (records.stream() != stream || records.number() != batches + 1) {
      return false;
    }
    batches++;
    receivedBytes += records.batch().bytes();
    received = records.batch().to();
    return true;
  }

  /** Reads again if Intake has sent what never came, and returns whether it had. */
  boolean mend(PartitionActor.Sent sent) {
    boolean hole = sent.stream() == stream && sent.batches() != batches;
    if (hole) {
      read(received);
    }
    return hole;
  }

  void consumed(long bytes) {
    consumedBytes += bytes;
    report(false);
  }

  void committed(TopicPosition position) {
    durable = position;
    checkpoints++;
    report(false);
  }

  void report(boolean swept) {
    local.toIntake(progress(swept));
  }

  /** Starts a new stream. What is still on its way in the old one will not be accepted. */
  void read(TopicPosition from) {
    received = from;
    stream = STREAMS.incrementAndGet();
    batches = 0;
    // What is left of the last stream still takes room.
    consumedBytes -= receivedBytes;
    receivedBytes = 0;
    local.toIntake(new IntakeActor.Read(received, progress(false)));
  }

  private IntakeActor.Progress progress(boolean swept) {
    return new IntakeActor.Progress(
        partition, stream, consumedBytes, checkpoints, durable, self, swept);
  }
}
