package dev.scheduler.core.grid;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which tenant each dedicated worker counts for. */
final class Holds {
  /** Why a worker counts for a tenant. */
  enum Kind {
    SERVING,
    /** It is being stored as that tenant's, and then serves it. */
    BINDING,
    /** It drains for that tenant, or has been retired and its replacement is awaited. */
    PROMISED,
    /** It drains for that tenant so slowly that it does not count, and another may drain too. */
    STALLED
  }

  record Hold(String tenant, int slots, Kind kind, long sinceMs) {}

  private final Grid grid;
  private final Map<Seat, Hold> current = new HashMap<>();
  private final Map<Seat, Hold> last = new HashMap<>();
  private final Map<Kind, Map<String, Integer>> workers = new EnumMap<>(Kind.class);
  private final Map<Kind, Map<String, Integer>> slots = new EnumMap<>(Kind.class);

  Holds(Grid grid) {
    this.grid = grid;
  }

  @Nullable Hold current(Seat seat) {
    return current.get(seat);
  }

  /** A worker's last hold, which outlasts a moment of idleness. */
  @Nullable Hold last(Seat seat) {
    return last.get(seat);
  }

  int workers(Tenant tenant, Kind kind) {
    return of(workers, kind).getOrDefault(tenant.name(), 0);
  }

  int slots(Tenant tenant, Kind kind) {
    return of(slots, kind).getOrDefault(tenant.name(), 0);
  }

  /**
   * Counts a worker for a tenant. The hold keeps its start time if the tenant and the kind are
   * those of the worker's last hold.
   */
  void hold(Seat seat, String tenant, Kind kind) {
    release(seat);
    Hold before = last.get(seat);
    boolean goesOn = before != null && before.tenant().equals(tenant) && before.kind() == kind;
    Hold hold =
        new Hold(
            tenant, seat.slots(), kind, goesOn ? requireNonNull(before).sinceMs() : grid.nowMs());
    current.put(seat, hold);
    last.put(seat, hold);
    count(hold, 1);
  }

  void release(Seat seat) {
    Hold hold = current.remove(seat);
    if (hold != null) {
      count(hold, -1);
    }
  }

  void forget(Seat seat) {
    last.remove(seat);
  }

  /** Counts a hold that has no worker, or with a negative sign, ends it. */
  void count(Hold hold, int sign) {
    of(workers, hold.kind()).merge(hold.tenant(), sign, Holds::sumOrNull);
    if (hold.slots() > 0) {
      of(slots, hold.kind()).merge(hold.tenant(), sign * hold.slots(), Holds::sumOrNull);
    }
    grid.touch(hold.tenant());
  }

  private static Map<String, Integer> of(Map<Kind, Map<String, Integer>> counts, Kind kind) {
    return counts.computeIfAbsent(kind, any -> new HashMap<>());
  }

  private static @Nullable Integer sumOrNull(int a, int b) {
    return a + b == 0 ? null : Integer.valueOf(a + b);
  }
}
