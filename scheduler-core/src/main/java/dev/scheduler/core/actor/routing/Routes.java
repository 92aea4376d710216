package dev.scheduler.core.actor.routing;

import dev.scheduler.core.wire.Holding;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Says which instance serves each partition: of those that claim to, the one with the highest
 * epoch.
 */
public final class Routes {
  /** The way to one owner of one partition. */
  public static final class Route {
    final int partition;

    /** Null for this instance. */
    public final @Nullable String peer;

    final long epoch;
    private final Set<CompletableFuture<?>> waiting = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;

    private Route(int partition, @Nullable String peer, long epoch) {
      this.partition = partition;
      this.peer = peer;
      this.epoch = epoch;
    }

    /** Makes an answer fail as soon as the route ends, so that its caller need not wait in vain. */
    @SuppressWarnings("CollectionUndefinedEquality") // The very same future is meant.
    public void guard(CompletableFuture<?> answer) {
      waiting.add(answer);
      var unused = answer.whenComplete((value, error) -> waiting.remove(answer));
      if (ended) {
        end();
      }
    }

    private void end() {
      ended = true;
      waiting.forEach(
          answer ->
              answer.completeExceptionally(
                  new UnavailableException(name(partition) + " is moving to another owner")));
    }
  }

  private final Map<Integer, Route> current = new ConcurrentHashMap<>();
  private final Map<Integer, CompletableFuture<Route>> awaited = new HashMap<>();

  public static String name(int partition) {
    return partition == Holding.REGISTRY ? "the registry of workers" : "partition " + partition;
  }

  public @Nullable Route to(int partition) {
    return current.get(partition);
  }

  /** The route as soon as there is one. */
  public synchronized CompletableFuture<Route> await(int partition) {
    Route route = current.get(partition);
    return route != null
        ? CompletableFuture.completedFuture(route)
        : awaited.computeIfAbsent(partition, any -> new CompletableFuture<>());
  }

  /** Takes what all instances hold now, and returns the partitions whose route that changes. */
  synchronized Set<Integer> update(List<Holding> here, Map<String, List<Holding>> peers) {
    Map<Integer, Route> best = new HashMap<>();
    offer(best, null, here);
    peers.forEach((peer, holdings) -> offer(best, peer, holdings));

    Set<Integer> changed = new HashSet<>();
    for (Route old : List.copyOf(current.values())) {
      Route next = best.get(old.partition);
      if (next == null || next.epoch != old.epoch || !Objects.equals(next.peer, old.peer)) {
        current.remove(old.partition);
        changed.add(old.partition);
        old.end();
      }
    }
    for (Route route : best.values()) {
      if (current.putIfAbsent(route.partition, route) == null) {
        changed.add(route.partition);
        CompletableFuture<Route> waiters = awaited.remove(route.partition);
        if (waiters != null) {
          waiters.complete(route);
        }
      }
    }
    return changed;
  }

  /** Ends the waits for routes, which therefore last until the next call of this at most. */
  public synchronized void giveUpWaiting() {
    Map<Integer, CompletableFuture<Route>> all = Map.copyOf(awaited);
    awaited.clear();
    all.forEach((partition, waiters) -> waiters.completeExceptionally(vacant(partition)));
  }

  public static UnavailableException vacant(int partition) {
    return new UnavailableException(
        name(partition) + " is not running on any instance at the moment");
  }

  private static void offer(
      Map<Integer, Route> best, @Nullable String peer, List<Holding> holdings) {
    for (Holding holding : holdings) {
      Route known = best.get(holding.partition());
      if (holding.serving() && (known == null || holding.epoch() > known.epoch)) {
        best.put(holding.partition(), new Route(holding.partition(), peer, holding.epoch()));
      }
    }
  }
}
