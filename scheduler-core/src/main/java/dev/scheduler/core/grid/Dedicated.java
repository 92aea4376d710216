package dev.scheduler.core.grid;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whole workers go to tenants, by demand and weight. Whenever a worker has a free slot, it is asked
 * whose it should be. If that is another tenant, it counts as theirs but gets nothing until it is
 * empty.
 */
public final class Dedicated implements AllocationPolicy.Allocator {
  /**
   * How long a tenant keeps a worker against another that is no more entitled, since a change costs
   * a drain.
   */
  private static final long TENURE_MS = 10_000;

  /**
   * How long a retired worker counts for the tenant that awaits its replacement, so that no more
   * retire.
   */
  private static final long REPLACEMENT_MS = 60_000;

  public static final class Policy implements AllocationPolicy {
    @Override
    public String name() {
      return "dedicated";
    }

    @Override
    public Allocator open(Grid grid) {
      return new Dedicated(grid);
    }
  }

  /** A worker counts for a tenant. If {@code promised}, it does not run that tenant's tasks yet. */
  private record Hold(String tenant, int slots, boolean promised, long sinceMs) {}

  /** What one tenant holds. */
  private static final class Holds {
    int workers;
    int slots;
    int promisedSlots;
  }

  private final Grid grid;
  private final Ranking all;
  private final Ranking owed;

  /** The tenants that have a worker of their own with a free slot. */
  private final Ranking seated;

  private final Map<String, Set<Seat>> open = new HashMap<>();
  private final Map<Seat, String> openFor = new HashMap<>();
  private final SeatQueue fresh = new SeatQueue();

  /** Workers with a free slot that can serve no other tenant as they are. */
  private final SeatQueue committed = new SeatQueue();

  private final Set<Seat> idle = new HashSet<>();
  private final Map<Seat, Hold> holds = new HashMap<>();

  /** Each worker's last hold, which outlasts a moment of idleness. */
  private final Map<Seat, Hold> tenures = new LinkedHashMap<>();

  private final Map<String, Holds> byTenant = new HashMap<>();
  private final Deque<Hold> replacements = new ArrayDeque<>();

  private Dedicated(Grid grid) {
    this.grid = grid;
    all = grid.rank(tenant -> true);
    owed = grid.rank(tenant -> tenant.unmet() > 0);
    seated = grid.rank(tenant -> open.containsKey(tenant.name()));
  }

  @Override
  public boolean exclusive() {
    return true;
  }

  @Override
  public int held(Tenant tenant) {
    return holdsOf(tenant).workers;
  }

  @Override
  public int slots(Tenant tenant) {
    return holdsOf(tenant).slots;
  }

  @Override
  public void changed(Seat seat) {
    if (seat.empty() && !seat.binding) {
      release(seat);
    } else if (!holds.containsKey(seat)
        && seat.occupant != null
        && !seat.occupant.equals(Seat.SEVERAL)
        && !seat.empty()) {
      hold(seat, seat.occupant, false);
    }

    if (seat.empty() && seat.slots() == 0) {
      tenures.remove(seat);
    }
    if (seat.empty() && seat.slots() > 0 && !seat.binding) {
      idle.add(seat);
    } else {
      idle.remove(seat);
    }

    String own = seat.free() == 0 ? null : ownTenant(seat);
    fresh.put(seat, seat.free() > 0 && own == null);
    committed.put(seat, own != null && seat.empty());
    open(seat, Seat.SEVERAL.equals(own) ? null : own);
  }

  @Override
  public void allocate() {
    for (Tenant tenant = seated.next(null); tenant != null; tenant = seated.next(null)) {
      Seat seat = requireNonNull(open.get(tenant.name())).iterator().next();
      // If it gets nothing, it is asked again at its next change, or the next tick.
      open(seat, null);
      serve(seat);
    }
    fresh.serve(this::serve);
    committed.serve(this::serve);
  }

  @Override
  public void tick() {
    while (!replacements.isEmpty()
        && grid.nowMs() - replacements.element().sinceMs() > REPLACEMENT_MS) {
      count(replacements.remove(), -1);
    }
    Stream.concat(tenures.keySet().stream(), idle.stream()).toList().forEach(this::changed);
  }

  /** The tenant that a worker can serve without a drain or a retirement, or null for any. */
  private @Nullable String ownTenant(Seat seat) {
    return !seat.empty()
        ? requireNonNullElse(seat.occupant, Seat.SEVERAL)
        : grid.settings().recycle() ? seat.served : null;
  }

  /** Decides whose a worker is, and returns whether that has led to anything. */
  private boolean serve(Seat seat) {
    String own = ownTenant(seat);
    if (own == null && !tenures.containsKey(seat) && !replacements.isEmpty()) {
      Hold awaited = replacements.remove();
      count(awaited, -1);
      tenures.put(seat, new Hold(awaited.tenant(), 0, false, grid.nowMs()));
    }
    release(seat);
    Tenant tenant = choose(seat, own);
    if (tenant == null) {
      if (!seat.empty() && !Seat.SEVERAL.equals(own)) {
        hold(seat, requireNonNull(own), false);
      }
      return false;
    }

    boolean recycle = grid.settings().recycle();
    if (!seat.holdsOnly(tenant)) {
      hold(seat, tenant.name(), true);
      return false;
    } else if (recycle && seat.served != null && !seat.served.equals(tenant.name())) {
      replacements.add(new Hold(tenant.name(), seat.slots(), true, grid.nowMs()));
      count(replacements.getLast(), 1);
      grid.retire(seat);
    } else if (recycle && !seat.bound) {
      // A pool that moves must still know whose the worker was.
      hold(seat, tenant.name(), true);
      seat.binding = true;
      grid.orders.bind(seat.worker(), tenant.name());
    } else {
      hold(seat, tenant.name(), false);
      int granted;
      do {
        granted = grid.grant(seat, tenant, seat.free());
      } while (granted > 0);
    }
    changed(seat);
    return true;
  }

  private @Nullable Tenant choose(Seat seat, @Nullable String own) {
    Ranking ranking = idle.size() - (idle.contains(seat) ? 1 : 0) >= grid.unmet() ? all : owed;
    Hold tenure = tenures.get(seat);
    Tenant best =
        ranking.next(
            seat,
            tenure != null && grid.nowMs() - tenure.sinceMs() < TENURE_MS
                ? grid.tenants.get(tenure.tenant())
                : null);
    if (best == null || own == null || own.equals(best.name())) {
      return best;
    }
    boolean providedFor =
        holdsOf(best).promisedSlots >= best.ready()
            || (fresh.suits(best) && (idle.size() > grid.unmet() || best.unmet() > 0));
    if (!providedFor) {
      return best;
    }
    Tenant current = grid.tenants.get(own);
    return current != null && ranking.lists(seat, current) ? current : null;
  }

  private void hold(Seat seat, String tenant, boolean promised) {
    Hold tenure = tenures.get(seat);
    // The time of a drain is not part of the next tenant's tenure.
    boolean goesOn = tenure != null && tenure.tenant().equals(tenant) && !tenure.promised();
    Hold hold =
        new Hold(
            tenant,
            seat.slots(),
            promised,
            goesOn ? requireNonNull(tenure).sinceMs() : grid.nowMs());
    holds.put(seat, hold);
    tenures.put(seat, hold);
    count(hold, 1);
  }

  private void release(Seat seat) {
    Hold hold = holds.remove(seat);
    if (hold != null) {
      count(hold, -1);
    }
  }

  private void count(Hold hold, int sign) {
    Holds counts = byTenant.computeIfAbsent(hold.tenant(), any -> new Holds());
    counts.workers += sign;
    counts.slots += hold.promised() ? 0 : sign * hold.slots();
    counts.promisedSlots += hold.promised() ? sign * hold.slots() : 0;
    if (counts.workers == 0) {
      byTenant.remove(hold.tenant());
    }
    grid.touch(hold.tenant());
  }

  private Holds holdsOf(Tenant tenant) {
    return byTenant.getOrDefault(tenant.name(), new Holds());
  }

  /** Lists a worker as having room for a tenant, or for none. */
  private void open(Seat seat, @Nullable String tenant) {
    String before = tenant == null ? openFor.remove(seat) : openFor.put(seat, tenant);
    if (Objects.equals(before, tenant)) {
      return;
    }
    if (before != null) {
      open.computeIfPresent(
          before, (key, seats) -> seats.remove(seat) && seats.isEmpty() ? null : seats);
      grid.touch(before);
    }
    if (tenant != null) {
      open.computeIfAbsent(tenant, any -> new LinkedHashSet<>()).add(seat);
      grid.touch(tenant);
    }
  }
}
