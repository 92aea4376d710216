package dev.scheduler.core.actor;

import static java.util.concurrent.CompletableFuture.failedFuture;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.CatchUp;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.topic.Routing;
import dev.scheduler.core.topic.TopicPosition;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the actors of partitions and pools, and is how the world outside the actors calls them. */
public final class Directory implements Partitions {
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final long INTAKE_STALLED_NANOS = Duration.ofSeconds(10).toNanos();

  /** A running partition. */
  record Owner(ActorRef<PartitionActor.Command> actor, long epoch) {}

  final Map<Integer, Owner> owners = new ConcurrentHashMap<>();
  final Map<String, ActorRef<PoolActor.Command>> pools = new ConcurrentHashMap<>();

  /** Null until this instance has joined the consumer group. */
  volatile @Nullable Set<Integer> assigned;

  volatile long intakePolledAtNanos = System.nanoTime();

  private final ActorRef<Guardian.Command> guardian;
  private final int count;
  private final CatchUp catchUp;

  Directory(ActorRef<Guardian.Command> guardian, Environment environment) {
    this.guardian = guardian;

    count = environment.settings().partitions();
    catchUp = new CatchUp(environment.topic(), this);
  }

  public CatchUp catchUp() {
    return catchUp;
  }

  /** Why this instance should get no traffic, if there is a reason. */
  public Optional<String> notReady() {
    Set<Integer> mine = assigned;
    if (mine == null) {
      return Optional.of("this instance has not joined the consumer group yet");
    }
    if (intakeStalled()) {
      return Optional.of("the Kafka consumer has stalled");
    }
    long recovering = mine.stream().filter(partition -> !owners.containsKey(partition)).count();
    return recovering == 0
        ? Optional.empty()
        : Optional.of(recovering + " of " + mine.size() + " partitions are recovering");
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public <R> CompletableFuture<R> call(int partition, @Nullable TopicPosition after, Call<R> call) {
    Owner owner = owners.get(partition);
    if (owner == null) {
      return failedFuture(
          new UnavailableException("partition " + partition + " is not running on this instance"));
    }
    CompletableFuture<R> reply = within(PATIENCE);
    owner.actor().tell(new PartitionActor.Ask<>(after, call, reply));
    return reply;
  }

  public CompletableFuture<Poll.Reply> poll(String pool, Poll poll) {
    Duration patience = PATIENCE.plusMillis(Math.min(poll.waitMs(), PoolSettings.MAX_LEASE_MS / 2));
    return askPool(pool, replyTo -> new PoolActor.Polled(poll, replyTo), patience);
  }

  /** Changes a pool's settings, and gives its state afterwards. */
  public CompletableFuture<PoolActor.View> patch(String pool, PoolSettings.Patch patch) {
    return askPool(pool, replyTo -> new PoolActor.Patch(patch, replyTo), PATIENCE);
  }

  boolean intakeStalled() {
    return System.nanoTime() - intakePolledAtNanos > INTAKE_STALLED_NANOS;
  }

  int home(String pool) {
    return Routing.home(pool, count);
  }

  /**
   * Delivers a message unless the pool's home is not running. A pool starts with its first message.
   */
  void toPool(String pool, PoolActor.Command command) {
    ActorRef<PoolActor.Command> actor = pools.get(pool);
    if (actor != null) {
      actor.tell(command);
    } else {
      guardian.tell(new Guardian.ToPool(pool, command));
    }
  }

  void toPartition(int partition, PoolRequest request) {
    Owner owner = owners.get(partition);
    if (owner != null) {
      owner.actor().tell(new PartitionActor.FromPool(request));
    }
  }

  private <R> CompletableFuture<R> askPool(
      String pool, Function<CompletableFuture<R>, PoolActor.Command> message, Duration patience) {
    if (!owners.containsKey(home(pool))) {
      return failedFuture(
          new UnavailableException(
              "pool "
                  + pool
                  + " lives with partition "
                  + home(pool)
                  + ", which is not running on this instance"));
    }
    CompletableFuture<R> reply = within(patience);
    toPool(pool, message.apply(reply));
    return reply;
  }

  /** Not Akka's ask: on a small machine its future starts a thread for each stage that follows. */
  private static <R> CompletableFuture<R> within(Duration patience) {
    return new CompletableFuture<R>().orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
  }
}
