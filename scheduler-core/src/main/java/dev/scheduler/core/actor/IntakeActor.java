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
import dev.scheduler.core.topic.Batch;
import dev.scheduler.core.topic.TopicPosition;
import dev.scheduler.core.topic.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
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
  private static final long TRICKLE_PACE_NANOS = Duration.ofMillis(10).toNanos();

  private static final int TRICKLE_RECORDS = 200;

  sealed interface Command {}

  record Read(
      int partition, long epoch, TopicPosition from, ActorRef<PartitionActor.Command> replyTo)
      implements Command {}

  record Consumed(int partition, long bytes) implements Command {}

  record Committed(int partition, TopicPosition position) implements Command {}

  /** Asks whether Kafka still counts this member as the partition's owner (rule 14). */
  record Confirm(int partition, ActorRef<PartitionActor.Command> replyTo) implements Command {}

  private record PollAgain(IntakeActor incarnation) implements Command {}

  private final Directory directory;
  private final ActorRef<Guardian.Command> guardian;
  private final TopicReader reader;
  private final long windowBytes;
  private final Map<Integer, Feed> feeds = new HashMap<>();

  /** Puts each new reader in {@code current}, so that the guardian can interrupt one that hangs. */
  static Behavior<Command> create(
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian,
      AtomicReference<TopicReader> current) {
    return Behaviors.supervise(
            Behaviors.<Command>setup(
                context -> new IntakeActor(context, environment, directory, guardian, current)))
        .onFailure(Guardian.RESTART);
  }

  private IntakeActor(
      ActorContext<Command> context,
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian,
      AtomicReference<TopicReader> current) {
    super(context);
    this.directory = directory;
    this.guardian = guardian;
    windowBytes = environment.settings().budget().unreadBytes();
    directory.intakePolledAtNanos = System.nanoTime();
    reader = environment.readers().apply(this);
    current.set(reader);
    context.getSelf().tell(new PollAgain(this));
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(this::handle)
        .onSignal(PreRestart.class, signal -> close())
        .onSignal(PostStop.class, signal -> close())
        .build();
  }

  @Override
  public void assigned(Set<Integer> partitions) {
    partitions.forEach(partition -> feeds.put(partition, new Feed()));
    guardian.tell(new Guardian.Assigned(partitions));
  }

  @Override
  public void revoked(Set<Integer> partitions) {
    feeds.keySet().removeAll(partitions);
    guardian.tell(new Guardian.Revoked(partitions));
  }

  private Behavior<Command> handle(Command command) {
    if (command instanceof PollAgain again && again.incarnation().equals(this)) {
      poll();
      getContext().getSelf().tell(again);
    } else if (command instanceof Consumed consumed) {
      withFeed(
          consumed.partition(), feed -> account(consumed.partition(), feed, -consumed.bytes()));
    } else if (command instanceof Read read) {
      withFeed(
          read.partition(),
          feed -> {
            feed.partition = read.replyTo();
            feed.epoch = read.epoch();
            feed.durable = read.from();
            feed.unreadBytes = 0;
            reader.read(read.partition(), read.from());
          });
    } else if (command instanceof Committed committed) {
      withFeed(
          committed.partition(),
          feed -> {
            feed.durable = committed.position();
            reader.commit(committed.partition(), feed.durable, accepted -> {});
          });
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

  private void poll() {
    boolean expecting =
        feeds.values().stream()
            .anyMatch(feed -> feed.partition == null || feed.unreadBytes >= windowBytes);
    long beganNanos = System.nanoTime();
    int records = 0;
    for (Batch batch : reader.poll(expecting ? BUSY_WAIT : IDLE_WAIT)) {
      records += batch.records().size();
      withFeed(
          batch.partition(),
          feed -> {
            requireNonNull(feed.partition).tell(new PartitionActor.Records(feed.epoch, batch));
            account(batch.partition(), feed, batch.bytes());
          });
    }
    directory.intakePolledAtNanos = System.nanoTime();
    if (records > 0 && records < TRICKLE_RECORDS) {
      LockSupport.parkNanos(beganNanos + TRICKLE_PACE_NANOS - System.nanoTime());
    }
  }

  private void account(int partition, Feed feed, long bytes) {
    boolean wasPaused = feed.unreadBytes >= windowBytes;
    feed.unreadBytes = Math.max(0, feed.unreadBytes + bytes);
    if (wasPaused != (feed.unreadBytes >= windowBytes)) {
      reader.pause(partition, !wasPaused);
    }
  }

  private void withFeed(int partition, Consumer<Feed> action) {
    Feed feed = feeds.get(partition);
    if (feed != null) {
      action.accept(feed);
    }
  }

  private Behavior<Command> close() {
    guardian.tell(new Guardian.Unassigned());
    reader.close();
    return this;
  }

  /** One assigned partition. */
  private static final class Feed {
    @Nullable ActorRef<PartitionActor.Command> partition;
    TopicPosition durable = TopicPosition.NONE;
    long epoch;
    long unreadBytes;
  }
}
