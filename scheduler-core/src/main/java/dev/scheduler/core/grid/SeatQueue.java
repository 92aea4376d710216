package dev.scheduler.core.grid;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Workers that wait for tasks, the longest unserved first. Those that take the same types stand
 * together, so that when one finds nothing, the rest need not be asked.
 */
public final class SeatQueue {
  private final Map<Optional<Set<String>>, Set<Seat>> groups = new LinkedHashMap<>();
  private final Map<Seat, Optional<Set<String>>> members = new HashMap<>();

  /**
   * Adds a worker to the queue if it is {@code waiting}, and otherwise removes it. A worker that is
   * in the queue already keeps its place.
   */
  public void put(Seat seat, boolean waiting) {
    Optional<Set<String>> types = Optional.ofNullable(seat.vacancy.types());
    Optional<Set<String>> before = waiting ? members.put(seat, types) : members.remove(seat);
    if (before != null && (!waiting || !before.equals(types))) {
      groups.computeIfPresent(
          before, (key, group) -> group.remove(seat) && group.isEmpty() ? null : group);
    }
    if (waiting) {
      groups.computeIfAbsent(types, any -> new LinkedHashSet<>()).add(seat);
    }
  }

  /**
   * Has each worker served in turn, until one of its group gets nothing. One that gets something
   * leaves the queue, unless it is put back.
   */
  public void serve(Predicate<Seat> server) {
    for (Optional<Set<String>> types : List.copyOf(groups.keySet())) {
      for (Set<Seat> group = groups.get(types); group != null; group = groups.get(types)) {
        Seat seat = group.iterator().next();
        put(seat, false);
        if (!server.test(seat)) {
          put(seat, true);
          break;
        }
      }
    }
  }

  /** Whether any of the workers takes a type that the tenant has ready. */
  boolean suits(Tenant tenant) {
    return groups.values().stream()
        .map(group -> group.iterator().next().vacancy)
        .anyMatch(
            vacancy ->
                tenant.groups.keySet().stream()
                    .anyMatch(group -> TypeGroups.takes(vacancy, group)));
  }
}
