package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.actor.routing.ClusterView;
import dev.scheduler.core.actor.routing.FormatView;
import dev.scheduler.core.actor.routing.Peers;
import dev.scheduler.core.actor.routing.Routes;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An instance's running actors, as the world outside them sees them. */
public final class Actors {
  final Directory directory;
  final Readiness readiness = new Readiness();
  final CompletableFuture<SetupException> fatal = new CompletableFuture<>();
  volatile boolean reachesStore = true;
  volatile boolean reachesKafka;

  private final ActorRef<Guardian.Command> guardian;
  private final Environment environment;

  Actors(ActorRef<Guardian.Command> guardian, Environment environment) {
    this.guardian = guardian;
    this.environment = environment;
    directory = new Directory(guardian, environment);
  }

  public Directory directory() {
    return directory;
  }

  /** Why this instance should get no traffic, if there is a reason. */
  public Optional<String> notReady() {
    return readiness.notReady();
  }

  /** The failure that has ended the actors, if it is one that no restart can mend. */
  public Optional<SetupException> fatal() {
    return Optional.ofNullable(fatal.getNow(null));
  }

  /** Whether the actors have stopped. They then hear nobody, so what they know is out of date. */
  public boolean stopped() {
    return directory.peers.closed();
  }

  public ClusterView cluster() {
    Peers peers = directory.peers;
    return ClusterView.of(directory.growth().count(), peers.speaking(), peers.others(true));
  }

  /** The format version, and the members that hold it back. */
  public FormatView format() {
    return directory.peers.format(environment.settings().format().version());
  }

  /** The names of the instances that have fallen silent without leaving. */
  public List<String> silent() {
    return directory.peers.others(true).stream()
        .filter(peer -> !peer.leaving())
        .map(Message.Presence::name)
        .toList();
  }

  /** As {@link Peers#overdue}. */
  public Set<String> overdue(Duration unheard) {
    return directory.peers.overdue(unheard);
  }

  /** Lets the other instances know whether Cassandra answers this one. */
  public void reachesStore(boolean reaches) {
    reachesStore = reaches;
  }

  /** Lets the other instances know whether Kafka answers this one. */
  public void reachesKafka(boolean reaches) {
    reachesKafka = reaches;
    readiness.kafkaProbed(
        reaches,
        directory.peers.others(false).stream().anyMatch(Message.Presence::reachesKafka),
        System.nanoTime());
  }

  /**
   * Whether Kafka shows that no instance consumes but this one and those that it hears. It is false
   * if Kafka does not answer.
   */
  public CompletableFuture<Boolean> sideHasWholeTopic() {
    return stopped()
        ? CompletableFuture.completedFuture(false)
        : environment
            .topic()
            .ends()
            .thenApply(ends -> leaveNoneForOthers(directory.peers.speaking(), ends.size()))
            .exceptionally(error -> false);
  }

  /**
   * Kafka spreads partitions evenly, so another consumer would have one, unless these instances are
   * as many as the partitions.
   */
  static boolean leaveNoneForOthers(List<Message.Presence> side, int partitions) {
    return side.size() < partitions
        && side.stream().mapToInt(Message.Presence::assigned).sum() >= partitions;
  }

  public boolean anotherReachesStore() {
    return directory.peers.others(false).stream()
        .anyMatch(peer -> peer.reachesStore() && !peer.leaving());
  }

  /**
   * Whether this instance holds partitions and has been fenced on none of them. That shows that
   * Kafka still counts it as a member of the group.
   */
  public boolean ownsPartitions() {
    List<Holding> held =
        directory.peers.own().stream()
            .flatMap(own -> own.holdings().stream())
            .filter(holding -> holding.partition() != Holding.REGISTRY)
            .toList();
    return !held.isEmpty()
        && held.stream().noneMatch(holding -> holding.phase() == Holding.Phase.UNOWNED);
  }

  /** Makes the registry that has started here known, or with null, that it has stopped. */
  public void host(@Nullable Registrar registrar) {
    directory.local.registrar = registrar;
    guardian.tell(Guardian.Signal.ANNOUNCE);
  }

  /** Leaves the consumer group. Partitions go on running here until their next owners have them. */
  public void leave() {
    guardian.tell(Guardian.Signal.LEAVE);
  }

  /** Whether every partition runs elsewhere, or no instance is there to take one. */
  public boolean handedOver() {
    Routes routes = directory.routes;
    return directory.peers.others(false).stream()
            .noneMatch(peer -> peer.consuming() && peer.reachesStore() && !peer.leaving())
        || IntStream.range(0, directory.growth().count())
            .mapToObj(routes::to)
            .allMatch(route -> route != null && route.peer != null);
  }
}
