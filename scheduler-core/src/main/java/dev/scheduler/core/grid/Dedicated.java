package dev.scheduler.core.grid;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.grid.Holds.Hold;
import dev.scheduler.core.grid.Holds.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

  /** How many more workers may drain for a tenant with none, because the first takes long. */
  private static final int MOST_STALLED = 2;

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

  private final Grid grid;
  private final Ranking all;
  private final Ranking owed;

  /** The tenants that could use more than they are promised. */
  private final Ranking wanting;

  /** The tenants that have a worker of their own with a free slot. */
  private final Ranking seated;

  private final Map<String, Set<Seat>> open = new HashMap<>();
  private final Map<Seat, String> openFor = new HashMap<>();
  private final SeatQueue fresh = new SeatQueue();

  /** Workers with a free slot that can serve no other tenant as they are. */
  private final SeatQueue committed = new SeatQueue();

  private final Set<Seat> seats = new LinkedHashSet<>();

  /** The empty workers that can meet a reservation, and the busy ones that drain to meet one. */
  private final Set<Seat> idle = new HashSet<>();

  private final Set<Seat> becomingIdle = new HashSet<>();
  private final Holds holds;
  private final Deque<Hold> replacements = new ArrayDeque<>();

  private Dedicated(Grid grid) {
    this.grid = grid;
    holds = new Holds(grid);
    all = grid.rank(tenant -> true);
    owed = grid.rank(tenant -> tenant.unmet() > 0);
    wanting = grid.rank(tenant -> !promisedEnough(tenant));
    seated = grid.rank(tenant -> open.containsKey(tenant.name()));
  }

  @Override
  public boolean exclusive() {
    return true;
  }

  @Override
  public int held(Tenant tenant) {
    return holds.workers(tenant, Kind.SERVING)
        + holds.workers(tenant, Kind.BINDING)
        + holds.workers(tenant, Kind.PROMISED);
  }

  @Override
  public int slots(Tenant tenant) {
    return holds.slots(tenant, Kind.SERVING);
  }

  @Override
  public void changed(Seat seat) {
    Hold hold = holds.current(seat);
    if (seat.empty() && !seat.binding) {
      holds.release(seat);
      becomingIdle.remove(seat);
    } else if (hold != null && hold.slots() != seat.slots()) {
      holds.hold(seat, hold.tenant(), hold.kind());
    } else if (hold == null && !seat.empty()) {
      keep(seat);
    }
    if (seat.empty() && seat.slots() == 0) {
      holds.forget(seat);
      seats.remove(seat);
    } else {
      seats.add(seat);
    }
    if (seat.empty() && seat.slots() > 0 && !seat.binding && canBeReserve(seat)) {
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
      // The worker is taken off the list first. If it gets no task, it is looked at again at its
      // next change or the next tick.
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
      holds.count(replacements.remove(), -1);
    }
    for (Seat seat : List.copyOf(seats)) {
      // A worker that served a tenant before recycling was turned on is bound to it now.
      if (grid.settings().recycle()
          && seat.served != null
          && !seat.bound
          && !seat.binding
          && seat.slots() > 0) {
        bind(seat, seat.served);
      }
      changed(seat);
    }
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
    Tenant favourite = favourite(seat, own);
    holds.release(seat);
    Tenant stalled = stalledFor(seat);
    Tenant tenant = stalled != null ? stalled : choose(seat, own, favourite);
    if (tenant == null) {
      keep(seat);
      return false;
    }
    boolean recycle = grid.settings().recycle();
    if (!seat.holdsOnly(tenant)) {
      holds.hold(seat, tenant.name(), stalled != null ? Kind.STALLED : Kind.PROMISED);
      return false;
    } else if (recycle && seat.served != null && !seat.served.equals(tenant.name())) {
      replacements.add(new Hold(tenant.name(), seat.slots(), Kind.PROMISED, grid.nowMs()));
      holds.count(replacements.getLast(), 1);
      grid.retire(seat);
    } else if (recycle && !seat.bound) {
      if (holds.slots(tenant, Kind.BINDING) >= grid.demand(tenant)) {
        keep(seat);
        return false;
      }
      holds.hold(seat, tenant.name(), Kind.BINDING);
      bind(seat, tenant.name());
    } else {
      holds.hold(seat, tenant.name(), Kind.SERVING);
      int granted;
      do {
        granted = grid.grant(seat, tenant, seat.free());
      } while (granted > 0);
    }
    changed(seat);
    return true;
  }

  /**
   * The tenant that gets a worker unless another is more entitled: its last one for a while, or one
   * that awaits a new worker.
   */
  private @Nullable Tenant favourite(Seat seat, @Nullable String own) {
    Hold last = holds.last(seat);
    if (own == null && last == null && !replacements.isEmpty()) {
      Hold awaited = replacements.remove();
      holds.count(awaited, -1);
      return grid.tenants.get(awaited.tenant());
    }
    return last != null
            && (last.kind() == Kind.PROMISED || grid.nowMs() - last.sinceMs() < TENURE_MS)
        ? grid.tenants.get(last.tenant())
        : null;
  }

  /**
   * The tenant with no worker for which this one has long been draining. It stays theirs until they
   * have one.
   */
  private @Nullable Tenant stalledFor(Seat seat) {
    Hold last = holds.last(seat);
    Tenant tenant = last == null ? null : grid.tenants.get(last.tenant());
    if (last == null
        || tenant == null
        || holds.workers(tenant, Kind.SERVING) > 0
        || !all.lists(seat, tenant)) {
      return null;
    }
    boolean stalls =
        last.kind() == Kind.PROMISED
            && grid.nowMs() - last.sinceMs() >= TENURE_MS
            && holds.workers(tenant, Kind.STALLED) < MOST_STALLED;
    return stalls || last.kind() == Kind.STALLED ? tenant : null;
  }

  private @Nullable Tenant choose(Seat seat, @Nullable String own, @Nullable Tenant favourite) {
    becomingIdle.remove(seat);
    int otherReserves =
        idle.size() - (idle.contains(seat) ? 1 : 0) + (seat.empty() ? 0 : becomingIdle.size());
    boolean spare = otherReserves >= grid.unmet() || !canBeReserve(seat);
    Ranking ranking = spare ? all : owed;
    Tenant best = ranking.next(seat, favourite);
    if (spare && best != null && changesHands(own, best) && promisedEnough(best)) {
      best = wanting.next(seat, favourite);
    }
    if (best != null && changesHands(own, best) && providedFor(best)) {
      Tenant current = grid.tenants.get(own);
      best = current != null && ranking.lists(seat, current) ? current : null;
    }
    if (best == null && !spare && !seat.empty()) {
      becomingIdle.add(seat);
    }
    return best;
  }

  private static boolean changesHands(@Nullable String own, Tenant tenant) {
    return own != null && !own.equals(tenant.name());
  }

  private boolean promisedEnough(Tenant tenant) {
    int promised = holds.slots(tenant, Kind.PROMISED) + holds.slots(tenant, Kind.BINDING);
    return promised > 0 && promised >= grid.demand(tenant);
  }

  /** Whether a tenant needs no worker to drain or retire for it. */
  private boolean providedFor(Tenant tenant) {
    return promisedEnough(tenant)
        || (fresh.suits(tenant) && (idle.size() > grid.unmet() || tenant.unmet() > 0));
  }

  /** Under recycling, a used worker is at hand only for the tenant that it has served. */
  private boolean canBeReserve(Seat seat) {
    return !grid.settings().recycle()
        || seat.served == null
        || grid.settings().tenant(seat.served).reserved() > 0;
  }

  /** A worker that gets nothing new still counts for the tenant whose tasks it runs. */
  private void keep(Seat seat) {
    if (!seat.empty() && seat.occupant != null && !seat.occupant.equals(Seat.SEVERAL)) {
      holds.hold(seat, seat.occupant, Kind.SERVING);
    }
  }

  /** Has the worker's tenant stored, so that the pool still knows it after a move. */
  private void bind(Seat seat, String tenant) {
    seat.binding = true;
    grid.orders.bind(seat.worker(), tenant);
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
