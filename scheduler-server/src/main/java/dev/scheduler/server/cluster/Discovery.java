package dev.scheduler.server.cluster;

import dev.scheduler.cassandra.Members;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.port.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a node its cluster through Cassandra, and says when it has ceased to belong there (rule
 * 19).
 */
final class Discovery {
  private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
  private static final int MOST_JOINS = 10;
  private static final Duration JOIN_AGAIN = Duration.ofSeconds(3);

  /**
   * After a pause this long the others have put this member out. It must go at once, before it
   * takes them for unreachable and puts them out in turn.
   */
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  private static final Duration LONGEST_WITHOUT_STORE = Duration.ofSeconds(8);
  private static final Duration LONGEST_SPLIT = Duration.ofSeconds(15);

  /** With the time for gossip, this must stay below the resolver's stable-after in akka.conf. */
  private static final Duration LONGEST_BROKEN_LINK = Duration.ofMillis(1_500);

  /** How a node goes, which depends on who can still hear it. */
  enum Parting {
    /** All can, so it hands its partitions over and leaves in good order. */
    HAND_OVER,
    /** Only some can, so it tells them that it is down. */
    RESIGN,
    /** None can, or they no longer count it as a member, so it just stops. */
    STOP
  }

  /** Why a node must go, and how. */
  record Exit(String reason, Parting parting) {}

  private final Node node;
  private final Members members;
  private final Spell sinceJoinAsked = new Spell();
  private final Spell sinceFailure = new Spell();
  private final Spell sinceCheck = new Spell();
  private final Spell aloneWithoutStore = new Spell();
  private final Spell outranked = new Spell();
  private final Spell yielding = new Spell();
  private Set<String> cutFrom;
  private String cluster = "";
  private int joinsAsked;
  private boolean hadCompany;
  private boolean answered;

  /** Takes what {@link #cutFrom} gave for the instance's previous node. */
  Discovery(Node node, Members members, Set<String> cutFrom) {
    this.cutFrom = cutFrom;
    this.node = node;
    this.members = members;
  }

  /** Takes a step towards membership, and returns whether the node has it. */
  boolean join() {
    if (node.member()) {
      cutFrom = Set.of();
      node.seat.member.complete(
          new SplitLease.Seat.Member(members, node.id, cluster, node::inMajority));
      return true;
    }
    if (sinceJoinAsked.within(JOIN_AGAIN)) {
      return false;
    }
    try {
      Members.ClusterId current = members.cluster().join();
      // A heartbeat from this node's own address is its predecessor's.
      List<Members.Beat> others =
          members.fresh().join().stream()
              .filter(
                  beat ->
                      beat.cluster().equals(current.id()) && !beat.address().equals(node.address()))
              .toList();
      if (!others.isEmpty()) {
        askToJoin(current.id(), nextToAsk(others));
      } else if (!sinceFailure.within(Members.FRESH)) {
        // A cluster is founded only once Cassandra has answered for a while. All heartbeats go
        // stale during an outage, so their members need time to beat again.
        found(current);
      }
    } catch (CompletionException e) {
      if (!sinceFailure.within(LONGEST_PAUSE)) {
        LOG.warn("Waiting for Cassandra, to find the cluster: {}", Futures.cause(e).getMessage());
      }
      sinceFailure.restart();
    }
    return false;
  }

  /** The members whose broken links made this instance go, until it has joined again. */
  Set<String> cutFrom() {
    return cutFrom;
  }

  /** Whether the others may have shut this node out before it knew that it had joined. */
  boolean hopeless() {
    return node.ended() || joinsAsked > MOST_JOINS;
  }

  /** Sends a heartbeat, and gives a reason to leave if there is one. To be called every second. */
  Optional<Exit> check(Actors actors) {
    boolean paused = hadCompany && !sinceCheck.within(LONGEST_PAUSE);
    sinceCheck.restart();
    hadCompany = !node.gateway.members().isEmpty();
    if (paused) {
      return Optional.of(new Exit("it was paused for too long", Parting.STOP));
    } else if (!node.member()) {
      return Optional.of(new Exit("it lost a split of the cluster", Parting.STOP));
    }

    Set<String> unlinked = node.mustYieldTo();
    if (yielding.lasted(!unlinked.isEmpty(), LONGEST_BROKEN_LINK)) {
      cutFrom = unlinked;
      return Optional.of(
          new Exit("it has no link to " + String.join(", ", unlinked), Parting.RESIGN));
    }

    Members.Beat own = own(cluster);
    CompletableFuture<Members.ClusterId> current = members.cluster();
    CompletableFuture<List<Members.Beat>> fresh = members.fresh();
    answered =
        CompletableFuture.allOf(members.beat(own), current, fresh)
            .handle((done, error) -> error == null)
            .join();
    actors.reachesStore(answered);
    if (aloneWithoutStore.lasted(
        !answered && actors.anotherReachesStore(), LONGEST_WITHOUT_STORE)) {
      return Optional.of(new Exit("it cannot reach Cassandra, and others can", Parting.HAND_OVER));
    } else if (!answered) {
      return Optional.empty();
    } else if (!current.join().id().equals(cluster)) {
      return Optional.of(new Exit("another cluster has been founded", Parting.STOP));
    }

    Set<String> known = node.gateway.members();
    boolean strangerAhead =
        fresh.join().stream()
            .anyMatch(
                beat ->
                    beat.cluster().equals(cluster)
                        && !known.contains(beat.address())
                        && !beat.address().equals(own.address())
                        && beat.side().compareTo(own.side()) > 0);
    return outranked.lasted(strangerAhead, LONGEST_SPLIT)
        ? Optional.of(new Exit("the cluster has gone on without it", Parting.STOP))
        : Optional.empty();
  }

  /**
   * Whether Cassandra answered the last check. If not, the node may have been replaced unawares.
   */
  boolean answered() {
    return answered;
  }

  /**
   * Lets a successor found a cluster at once. If this fails, the heartbeat goes stale by itself.
   */
  void retire() {
    members.remove(node.id).exceptionally(error -> null).join();
  }

  /**
   * Members are asked in turn. After a broken link, only those at its other end are asked while
   * they live, so that the instance stays out until the link works.
   */
  private String nextToAsk(List<Members.Beat> others) {
    List<String> all = others.stream().map(Members.Beat::address).toList();
    List<String> unlinked = all.stream().filter(cutFrom::contains).toList();
    List<String> choice = unlinked.isEmpty() ? all : unlinked;
    return choice.get(joinsAsked % choice.size());
  }

  private void found(Members.ClusterId stale) {
    String founded = UUID.randomUUID().toString();
    // The heartbeat comes first, so that nobody sees the new id without a member.
    members.beat(own(founded)).join();
    if (members.replace(stale, founded).join()) {
      askToJoin(founded, node.address());
    }
  }

  private void askToJoin(String id, String address) {
    if (joinsAsked++ % 5 == 2) {
      LOG.warn("No answer yet from {}; is its cluster port open to this instance?", address);
    }
    cluster = id;
    sinceJoinAsked.restart();
    node.join(address);
  }

  /** The larger side ranks higher, and the first address breaks a tie. */
  private Members.Beat own(String id) {
    NavigableSet<String> side = node.side();
    return new Members.Beat(
        node.id,
        id,
        node.address(),
        String.format(Locale.ROOT, "%05d %s", side.size(), side.first()));
  }
}
