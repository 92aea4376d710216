package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.PostStop;
import akka.actor.typed.PreRestart;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Drives the Kafka consumer, and gives each partition its records no faster than it applies them.
 */
final class IntakeActor extends AbstractBehavior<IntakeActor.Command>
    implements TopicReader.Listener {
  private static final Duration IDLE_WAIT = Duration.ofMillis(100);

  /** The mailbox waits for the poll, so the poll is short while a message is expected. */
  private static final Duration BUSY_WAIT = Duration.ofMillis(5);

  /** A fetch costs far more than a record does, so a trickle is fetched no more often than this. */
  private static final long TRICKLE_PACE_NANOS = Duration.ofMillis(4).toNanos();

  private static final int TRICKLE_RECORDS = 200;

  sealed interface Command {}

  /** Starts a stream. Of two for one partition, the one with the higher number stands. */
  record Read(TopicPosition from, Progress progress) implements Command {}

  /** How far a partition is with its stream. If {@code swept}, it asks how much has been sent. */
  record Progress(
      int partition,
      long stream,
      long consumedBytes,
      long checkpoints,
      TopicPosition durable,
      ActorRef<PartitionActor.Command> replyTo,
      boolean swept)
      implements Command {}

  record Sweep() implements Command {}

  /** Asks whether Kafka still counts this member as the partition's owner (rule 14). */
  record Confirm(int partition, ActorRef<PartitionActor.Command> replyTo) implements Command {}

  private record PollAgain(IntakeActor incarnation) implements Command {}

  private static final AtomicLong TURNS = new AtomicLong();

  private final Readiness readiness;
  private final Meters meters;
  private final ActorRef<Guardian.Command> guardian;
  private final TopicReader reader;
  private final LongSupplier windowBytes;
  private final Map<Integer, Feed> feeds = new HashMap<>();
  private boolean inGroup;

  /** Puts each new reader in {@code current}, so that the guardian can interrupt one that hangs. */
  static Behavior<Command> create(
      Environment environment,
      Readiness readiness,
      ActorRef<Guardian.Command> guardian,
      AtomicReference<TopicReader> current) {
    return environment
        .supervision()
        .supervise(
            "Intake",
            environment.meters(),
            Behaviors.<Command>setup(
                context -> new IntakeActor(context, environment, readiness, guardian, current)));
  }

  private IntakeActor(
      ActorContext<Command> context,
      Environment environment,
      Readiness readiness,
      ActorRef<Guardian.Command> guardian,
      AtomicReference<TopicReader> current) {
    super(context);
    this.readiness = readiness;
    this.guardian = guardian;
    meters = environment.meters();
    windowBytes = () -> environment.settings().budget(environment.growth().count()).unreadBytes();
    readiness.intakePolledAtNanos = System.nanoTime();
    reader = environment.readers().apply(this);
    current.set(reader);
    context.getSelf().tell(new PollAgain(this));
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()

        // PollAgain is left out of the actor log, since it is always in the mailbox and its
        // handling is mostly waiting.
        .onAnyMessage(
            meters
                .actorLog()
                .around(
                    "Guardian/Intake",
                    this::handle,
                    command -> command instanceof PollAgain ? null : List.of()))
        .onSignal(PreRestart.class, signal -> close())
        .onSignal(PostStop.class, signal -> close())
        .build();
  }

  @Override
  public void assigned(Set<Integer> partitions) {
    partitions.forEach(partition -> feeds.put(partition, new Feed()));
    inGroup = true;
    tellGuardian(false);
  }

  @Override
  public void revoked(Set<Integer> partitions) {
    feeds.keySet().removeAll(partitions);
    // With no partition left, this member may be out of the group. Kafka calls assigned() when it
    // has joined again.
    inGroup = !feeds.isEmpty();
    tellGuardian(false);
  }

  private Behavior<Command> handle(Command command) {
    if (command instanceof PollAgain again && again.incarnation().equals(this)) {
      poll();
      getContext().getSelf().tell(again);
    } else if (command instanceof Progress progress) {
      withFeed(progress.partition(), feed -> progress(feed, progress));
    } else if (command instanceof Read read) {
      withFeed(read.progress().partition(), feed -> read(feed, read));
    } else if (command instanceof Sweep) {
      tellGuardian(true);
    } else if (command instanceof Confirm confirm) {
      withFeed(
          confirm.partition(),
          feed ->
              reader.commit(
                  confirm.partition(),
                  feed.durable,
                  accepted -> {
                    if (accepted) {
                      confirm.replyTo().tell(new PartitionActor.Confirmed());
                    }
                  }));
    }
    return this;
  }

  private void read(Feed feed, Read read) {
    Progress progress = read.progress();
    if (progress.stream() > feed.stream) {
      feed.partition = progress.replyTo();
      feed.stream = progress.stream();
      feed.durable = progress.durable();
      feed.checkpoints = progress.checkpoints();
      feed.batches = 0;
      feed.sentBytes = 0;
      feed.consumedBytes = progress.consumedBytes();
      feed.paused = false;
      reader.read(progress.partition(), read.from());
    }
  }

  private void progress(Feed feed, Progress progress) {
    int partition = progress.partition();
    if (progress.stream() != feed.stream) {

      if (progress.swept()) {
        progress.replyTo().tell(new PartitionActor.Sent(progress.stream(), -1));
      }
      return;
    }
    boolean moved = progress.checkpoints() != feed.checkpoints;
    if (progress.swept()) {
      if (moved || progress.consumedBytes() != feed.consumedBytes) {
        meters.repaired("Intake had missed the progress of partition " + partition);
      }
      progress.replyTo().tell(new PartitionActor.Sent(feed.stream, feed.batches));
    }
    feed.consumedBytes = progress.consumedBytes();
    pauseIfFull(partition, feed);
    if (moved) {
      feed.checkpoints = progress.checkpoints();
      feed.durable = progress.durable();
      reader.commit(partition, feed.durable, accepted -> {});
    }
  }

  private void tellGuardian(boolean swept) {
    Map<Integer, Long> turns = new HashMap<>();
    feeds.forEach((partition, feed) -> turns.put(partition, feed.turn));
    guardian.tell(new Guardian.Assigned(inGroup, turns, swept));
  }

  private void poll() {
    boolean expecting =
        feeds.values().stream().anyMatch(feed -> feed.partition == null || feed.paused);
    long beganNanos = System.nanoTime();
    int records = 0;
    for (Batch batch : reader.poll(expecting ? BUSY_WAIT : IDLE_WAIT)) {
      records += batch.records().size();
      withFeed(
          batch.partition(),
          feed -> {
            requireNonNull(feed.partition)
                .tell(new PartitionActor.Records(feed.stream, ++feed.batches, batch));
            feed.sentBytes += batch.bytes();
            pauseIfFull(batch.partition(), feed);
          });
    }
    readiness.intakePolledAtNanos = System.nanoTime();
    if (records > 0 && records < TRICKLE_RECORDS) {
      LockSupport.parkNanos(beganNanos + TRICKLE_PACE_NANOS - System.nanoTime());
    }
  }

  private void pauseIfFull(int partition, Feed feed) {
    boolean full = feed.sentBytes - feed.consumedBytes >= windowBytes.getAsLong();
    if (full != feed.paused) {
      feed.paused = full;
      reader.pause(partition, full);
    }
  }

  private void withFeed(int partition, Consumer<Feed> action) {
    Feed feed = feeds.get(partition);
    if (feed != null) {
      action.accept(feed);
    }
  }

  private Behavior<Command> close() {
    revoked(Set.copyOf(feeds.keySet()));
    reader.close();
    return this;
  }

  /** One assigned partition. */
  private static final class Feed {
    final long turn = TURNS.incrementAndGet();
    @Nullable ActorRef<PartitionActor.Command> partition;
    TopicPosition durable = TopicPosition.NONE;
    long stream;
    long checkpoints;
    long batches;
    long sentBytes;
    long consumedBytes;
    boolean paused;
  }
}
