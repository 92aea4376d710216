package dev.scheduler.server.cluster;

import static java.util.Objects.requireNonNull;

import akka.actor.Address;
import akka.actor.AddressFromURIString;
import akka.actor.BootstrapSetup;
import akka.actor.CoordinatedShutdown;
import akka.actor.setup.ActorSystemSetup;
import akka.actor.typed.ActorSystem;
import akka.actor.typed.javadsl.AskPattern;
import akka.cluster.ClusterReadView;
import akka.cluster.Member;
import akka.cluster.MemberStatus;
import akka.cluster.typed.Cluster;
import akka.cluster.typed.ClusterSingleton;
import akka.cluster.typed.Down;
import akka.cluster.typed.Join;
import akka.cluster.typed.SingletonActor;
import akka.remote.artery.tcp.SSLEngineProviderSetup;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.cassandra.CassandraSettings;
import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.cassandra.JournalSetup;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Environment;
import dev.scheduler.core.actor.Guardian;
import dev.scheduler.core.actor.metrics.Meters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;

/** One life of an instance in the cluster: an actor system, which can join only once. */
final class Node {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration LEAVE_LIMIT = Duration.ofSeconds(8);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(6);
  private static final Set<MemberStatus> IN =
      Set.of(MemberStatus.joining(), MemberStatus.weaklyUp(), MemberStatus.up());

  final String id = UUID.randomUUID().toString();
  final SplitLease.Seat seat = new SplitLease.Seat();
  final Gateway gateway;
  private final ActorSystem<Guardian.Command> system;
  private final Cluster cluster;

  Node(
      Endpoint endpoint,
      CassandraSettings cassandra,
      CompletableFuture<CassandraStore> store,
      Meters meters) {
    Config config =
        ConfigFactory.parseMap(
                Map.of(
                    "bind.hostname",
                    endpoint.host(),
                    "canonical.hostname",
                    endpoint.advertisedHost(),
                    "canonical.port",
                    endpoint.port(),
                    "transport",
                    endpoint.tls() == null ? "tcp" : "tls-tcp"))
            .atPath("akka.remote.artery")
            .withFallback(ConfigFactory.parseResources(Node.class, "akka.conf"))
            .withFallback(JournalSetup.config(cassandra));
    // Akka refuses a system of another name, so no instance can join another service by mistake.
    system =
        ActorSystem.create(
            Guardian.create(),
            cassandra.name(),
            ActorSystemSetup.create(
                BootstrapSetup.create(ConfigFactory.load(config)),
                seat,
                new JournalSetup(store),
                SSLEngineProviderSetup.create(
                    any -> new MutualTls(requireNonNull(endpoint.tls())))));
    cluster = Cluster.get(system);
    gateway = new Gateway(system, meters);
  }

  String address() {
    return cluster.selfMember().address().toString();
  }

  int port() {
    return cluster.selfMember().address().getPort().orElseThrow();
  }

  /** Asks to join the member at an address. Its own address founds a cluster. */
  void join(String address) {
    cluster.manager().tell(Join.create(AddressFromURIString.parse(address)));
  }

  boolean ended() {
    return system.whenTerminated().isCompleted();
  }

  boolean inMajority() {
    return member() && 2 * side().size() > 1 + gateway.members().size();
  }

  boolean member() {
    return !ended() && IN.contains(cluster.selfMember().status());
  }

  /** The addresses of the members that it reaches, its own included. */
  NavigableSet<String> side() {
    NavigableSet<String> side = new TreeSet<>(gateway.members());
    cluster.state().getUnreachable().forEach(member -> side.remove(member.address().toString()));
    side.add(address());
    return side;
  }

  /**
   * The members that this node has no link to, if it is the end that must go for that. Otherwise
   * none.
   */
  Set<String> mustYieldTo() {
    // Only this view says who has lost whom. A member that has seen the gossip which says so is
    // alive, and connected through others.
    ClusterReadView view = akka.cluster.Cluster.get(system).readView();
    List<Set<String>> links =
        CollectionConverters.asJava(view.reachability().records()).stream()
            .filter(record -> !view.reachability().isReachable(record.observer(), record.subject()))
            .map(record -> List.of(record.observer().address(), record.subject().address()))
            .filter(ends -> ends.stream().allMatch(view.seenBy()::contains))
            .map(ends -> ends.stream().map(Address::toString).collect(Collectors.toSet()))
            .filter(ends -> ends.size() == 2)
            .toList();
    List<String> oldestFirst =
        CollectionConverters.asJava(view.members()).stream()
            .filter(member -> !member.status().equals(MemberStatus.down()))
            .sorted(Member.ageOrdering())
            .map(member -> member.address().toString())
            .toList();
    return BrokenLinks.whoMustGo(oldestFirst, links).contains(address())
        ? links.stream()
            .filter(link -> link.contains(address()))
            .flatMap(Set::stream)
            .filter(end -> !end.equals(address()))
            .collect(Collectors.toSet())
        : Set.of();
  }

  Actors start(Environment environment) {
    Actors actors =
        AskPattern.<Guardian.Command, Actors>ask(
                system,
                replyTo -> new Guardian.Start(environment, replyTo),
                PATIENCE,
                system.scheduler())
            .toCompletableFuture()
            .join();
    seat.ownsPartitions = actors::ownsPartitions;
    seat.hasWholeTopic = actors::sideHasWholeTopic;
    ClusterSingleton.get(system)
        .init(SingletonActor.of(RegistryHost.create(environment, actors), "SlaveRegistry"));
    return actors;
  }

  /** Leaves in good order, so that the others need not wait to find out that it is gone. */
  void leave() {
    if (member() && !gateway.members().isEmpty()) {
      await(
          CoordinatedShutdown.get(system).runAll(CoordinatedShutdown.clusterLeavingReason()),
          LEAVE_LIMIT);
    }
  }

  /**
   * Marks itself as down, and waits while Akka tells those that it reaches. Unlike leaving, this
   * needs no agreement from all members.
   */
  void resign() {
    cluster.manager().tell(new Down(cluster.selfMember().address()));
    await(system.getWhenTerminated(), STOP_LIMIT);
  }

  void stop() {
    system.terminate();
    await(system.getWhenTerminated(), STOP_LIMIT);
  }

  private static void await(CompletionStage<?> end, Duration limit) {
    try {
      end.toCompletableFuture().get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("The actors did not stop cleanly: {}", e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
