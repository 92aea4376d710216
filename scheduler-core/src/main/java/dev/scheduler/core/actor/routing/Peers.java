package dev.scheduler.core.actor.routing;

import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the other instances what this one holds, and keeps the routes in step with what they say.
 */
public final class Peers {
  private static final long SILENT_NANOS = Duration.ofSeconds(3).toNanos();

  private record Heard(Message.Presence presence, long atNanos) {
    boolean silent() {
      return System.nanoTime() - atNanos > SILENT_NANOS;
    }
  }

  private final Network network;
  private final Routes routes;
  private final Consumer<Set<Integer>> rerouted;
  private final Map<String, Heard> heard = new HashMap<>();
  private Message.@Nullable Presence own;
  private boolean closed;

  public Peers(Network network, Routes routes, Consumer<Set<Integer>> rerouted) {
    this.network = network;
    this.routes = routes;
    this.rerouted = rerouted;
  }

  /** Tells all of this instance's presence if that has changed, or in any case if {@code again}. */
  public synchronized void announce(Message.Presence presence, boolean again) {
    if (!again && presence.equals(own)) {
      return;
    }
    own = presence;
    Set<String> addresses = new HashSet<>(network.members());
    heard
        .entrySet()
        .removeIf(peer -> peer.getValue().silent() && !addresses.contains(peer.getKey()));
    reroute();
    addresses.addAll(heard.keySet());
    addresses.forEach(address -> network.send(address, presence));
  }

  public synchronized void hear(String address, Message.Presence presence) {
    Heard before = heard.put(address, new Heard(presence, System.nanoTime()));
    if (before == null || before.silent() || !before.presence().equals(presence)) {
      reroute();
    }
    // A newcomer would otherwise wait until gossip has told this instance of it.
    if (before == null && own != null) {
      network.send(address, own);
    }
  }

  /** Ends every route for good. */
  public synchronized void close() {
    closed = true;
    routes.update(List.of(), Map.of());
    routes.giveUpWaiting();
  }

  public synchronized boolean closed() {
    return closed;
  }

  /** The other instances that have spoken lately, or else those that have not. */
  public synchronized List<Message.Presence> others(boolean silent) {
    return heard.values().stream()
        .filter(peer -> peer.silent() == silent)
        .map(Heard::presence)
        .toList();
  }

  /** The addresses of the other instances that have spoken lately. */
  public synchronized List<String> addresses() {
    return heard.entrySet().stream()
        .filter(peer -> !peer.getValue().silent())
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * The addresses of the instances that have been unheard for so long. It names none unless this
   * instance hears a majority, or is one of two, since it may otherwise be the one that is cut off.
   */
  public synchronized Set<String> overdue(Duration unheard) {
    Set<String> overdue =
        heard.entrySet().stream()
            .filter(peer -> System.nanoTime() - peer.getValue().atNanos() > unheard.toNanos())
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    return !closed && (heard.size() == 1 || 2 * overdue.size() < heard.size() + 1)
        ? overdue
        : Set.of();
  }

  /** Judges the format version against every member, including those that were never heard. */
  public synchronized FormatView format(int version) {
    List<String> unheard = new ArrayList<>();
    for (String address : network.members()) {
      Heard peer = heard.get(address);
      if (peer == null || peer.silent()) {
        unheard.add(peer == null ? address : peer.presence().name());
      }
    }
    return FormatView.of(version, speaking(), unheard);
  }

  /** This instance and the others that have spoken lately. */
  public synchronized List<Message.Presence> speaking() {
    return Stream.concat(own().stream(), others(false).stream()).toList();
  }

  public synchronized boolean allHeardSince(long nanos) {
    return heard.values().stream().allMatch(peer -> peer.atNanos() - nanos > 0);
  }

  public synchronized Optional<Message.Presence> own() {
    return Optional.ofNullable(own);
  }

  private void reroute() {
    if (closed) {
      return;
    }
    Map<String, List<Holding>> holdings = new HashMap<>();
    heard.forEach(
        (address, peer) ->
            holdings.put(address, peer.silent() ? List.of() : peer.presence().holdings()));
    Set<Integer> changed = routes.update(own == null ? List.of() : own.holdings(), holdings);
    if (!changed.isEmpty()) {
      rerouted.accept(changed);
    }
  }
}
