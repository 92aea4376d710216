package dev.scheduler.core.actor.routing;

import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The instances and partitions, as one instance sees them. */
public record ClusterView(List<Instance> instances, List<Partition> partitions) {
  /** The state is {@code up}, {@code leaving} or {@code unreachable}. */
  public record Instance(
      String name, String site, String state, List<Integer> partitions, boolean registry) {}

  public record Partition(int id, @Nullable String owner, Holding.Phase phase) {}

  private record Claim(String owner, Holding holding) {}

  public static ClusterView of(
      int count, List<Message.Presence> heard, List<Message.Presence> silent) {
    Map<Integer, Claim> claims = new HashMap<>();
    for (Message.Presence instance : heard) {
      for (Holding holding : instance.holdings()) {
        if (holding.phase() != Holding.Phase.UNOWNED) {
          claims.merge(
              holding.partition(), new Claim(instance.name(), holding), ClusterView::later);
        }
      }
    }
    int end = Math.max(count, 1 + claims.keySet().stream().mapToInt(id -> id).max().orElse(0));
    List<Partition> partitions = new ArrayList<>();
    for (int id = 0; id < end; id++) {
      Claim claim = claims.get(id);
      partitions.add(
          claim == null
              ? new Partition(id, null, Holding.Phase.UNOWNED)
              : new Partition(id, claim.owner(), claim.holding().phase()));
    }

    Claim registry = claims.get(Holding.REGISTRY);
    List<Instance> instances = new ArrayList<>();
    for (Message.Presence instance : heard) {
      String name = instance.name();
      instances.add(
          new Instance(
              name,
              instance.site(),
              instance.leaving() ? "leaving" : "up",
              partitions.stream()
                  .filter(partition -> name.equals(partition.owner()))
                  .map(Partition::id)
                  .toList(),
              registry != null && registry.owner().equals(name)));
    }
    for (Message.Presence instance : silent) {
      // A restarted instance is heard at a new address while its old address is still silent. It is
      // listed only once.
      if (instances.stream().noneMatch(other -> other.name().equals(instance.name()))) {
        instances.add(
            new Instance(instance.name(), instance.site(), "unreachable", List.of(), false));
      }
    }
    instances.sort(Comparator.comparing(Instance::name));
    return new ClusterView(instances, partitions);
  }

  /**
   * Picks the newer of two claims. A partition that is recovering has no epoch yet, but is about to
   * have the highest.
   */
  private static Claim later(Claim one, Claim other) {
    return !one.holding().serving()
            || (other.holding().serving() && one.holding().epoch() > other.holding().epoch())
        ? one
        : other;
  }
}
