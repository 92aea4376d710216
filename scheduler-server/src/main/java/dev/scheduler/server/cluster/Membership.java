package dev.scheduler.server.cluster;

import dev.scheduler.cassandra.CassandraSettings;
import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Environment;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.actor.routing.Network;
import dev.scheduler.core.port.Futures;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an instance in the cluster. Whenever it is put out, its actors stop and new ones join. */
public final class Membership implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration JOIN_STEP = Duration.ofMillis(100);
  private static final Duration BEAT = Duration.ofSeconds(1);
  private static final Duration HANDOVER_LIMIT = Duration.ofSeconds(10);

  /** What the actors need, once Kafka and Cassandra are set up. */
  private record Start(Function<Network, Environment> environment, Consumer<Actors> started) {}

  private final CassandraSettings cassandra;
  private final Meters meters;
  private final CompletableFuture<CassandraStore> store = new CompletableFuture<>();
  private final CompletableFuture<Start> start = new CompletableFuture<>();
  private final CompletableFuture<Boolean> closing = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private Endpoint endpoint;
  private Set<String> cutFrom = Set.of();

  private Membership(Endpoint endpoint, CassandraSettings cassandra, Meters meters) {
    this.meters = meters;
    this.endpoint = endpoint;
    this.cassandra = cassandra;
  }

  /**
   * Begins to make the first actor system, which takes about as long as connecting to the servers.
   */
  public static Membership prepare(Endpoint endpoint, CassandraSettings cassandra, Meters meters) {
    Membership membership = new Membership(endpoint, cassandra, meters);
    Futures.relay(
        CompletableFuture.runAsync(membership::run, work -> new Thread(work, "membership").start()),
        membership.ended);
    return membership;
  }

  /** Joins, and tells {@code started} of the actors each time that it has. */
  public void start(
      CassandraStore opened, Function<Network, Environment> environment, Consumer<Actors> started) {
    store.complete(opened);
    start.complete(new Start(environment, started));
  }

  /** Completes after {@link #close}, or fails with what no rejoining can mend. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  /** Hands the partitions over and leaves the cluster. */
  @Override
  public void close() {
    closing.complete(true);
    ended.exceptionally(reportedElsewhere -> null).join();
  }

  private void run() {
    while (!closing.isDone()) {
      Node node = new Node(endpoint, cassandra, store, meters);
      // Coming back at the same address tells the others at once that the former member is gone.
      endpoint = endpoint.onPort(node.port());
      try {
        CompletableFuture.anyOf(start, closing).join();
        if (!closing.isDone()) {
          live(node, start.join());
        }
      } finally {
        node.stop();
      }
      // The node's port is free only once its actor system has ended.
      while (!node.ended() && !closesWithin(BEAT)) {
        LOG.warn("Waiting for the actors to stop");
      }
    }
  }

  private void live(Node node, Start with) {
    Discovery discovery = new Discovery(node, store.join().members(), cutFrom);
    try {
      while (!discovery.join()) {
        if (closesWithin(JOIN_STEP) || discovery.hopeless()) {
          return;
        }
      }
      LOG.info("Joined the cluster as {}", node.address());
      Environment environment = with.environment().apply(node.gateway);
      FormatUpgrade upgrade =
          new FormatUpgrade(store.join().format(), environment.meters().timeline());
      Actors actors = node.start(environment);
      with.started().accept(actors);
      Discovery.Parting parting = stay(discovery, upgrade, actors);
      if (parting == Discovery.Parting.HAND_OVER) {
        handOver(discovery, actors);
        node.leave();
      } else if (parting == Discovery.Parting.RESIGN) {
        node.resign();
      }
    } finally {
      cutFrom = discovery.cutFrom();
      discovery.retire();
    }
  }

  /** Returns when the node must go, and says how. */
  private Discovery.Parting stay(Discovery discovery, FormatUpgrade upgrade, Actors actors) {
    do {
      Optional<Discovery.Exit> exit = discovery.check(actors);
      actors
          .fatal()
          .ifPresent(
              fatal -> {
                throw fatal;
              });
      if (exit.isPresent()) {
        LOG.warn(
            "This instance leaves the cluster and joins again, because {}", exit.get().reason());
        return exit.get().parting();
      }
      upgrade.step(discovery.answered() && actors.format().mayRise());
    } while (!closesWithin(BEAT));
    return Discovery.Parting.HAND_OVER;
  }

  private static void handOver(Discovery discovery, Actors actors) {
    actors.leave();
    long began = System.nanoTime();
    long beatAt = began;
    while (!actors.handedOver() && System.nanoTime() - began < HANDOVER_LIMIT.toNanos()) {
      LockSupport.parkNanos(JOIN_STEP.toNanos());
      if (System.nanoTime() - beatAt > BEAT.toNanos()) {
        discovery.check(actors);
        beatAt = System.nanoTime();
      }
    }
  }

  private boolean closesWithin(Duration wait) {
    try {
      return closing.get(wait.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
