package dev.scheduler.core.grid;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool's tenants and their ready tasks, as a policy sees them, and the one way to start a task.
 * Nothing that is done for each task walks the tenants or the workers.
 */
public final class Grid {
  /** How far behind the others' usage a tenant may be, so that it cannot save up for long. */
  private static final double MOST_CREDIT_MS = 60_000;

  /** Carries out what a policy decides. */
  public interface Orders {
    /** The pool must count the tasks as taken before it returns. */
    void start(QueueKey queue, int partition, String worker, int count);

    void retire(String worker);

    /**
     * Stores that a worker serves a tenant, unless it has served another, and later says which
     * holds.
     */
    void bind(String worker, String tenant);
  }

  final Map<String, Tenant> tenants = new LinkedHashMap<>();
  final Map<String, Gate> types = new LinkedHashMap<>();
  final Map<QueueKey, Offers> queues = new LinkedHashMap<>();
  final Orders orders;
  PoolSettings settings = PoolSettings.DEFAULT;
  AllocationPolicy.@Nullable Allocator allocator;
  boolean certain;
  long nowMs;
  long ready;
  long unusedSlots;

  private final int partitions;
  private final List<Ranking> rankings = new ArrayList<>();
  private final Set<Tenant> touched = new LinkedHashSet<>();
  private final NavigableSet<Tenant> alarms =
      new TreeSet<>(
          Comparator.<Tenant>comparingLong(tenant -> tenant.alarmAtMs).thenComparing(Tenant::name));
  private final long startedAtMs;
  private long turns;
  private long unmet;

  /**
   * The usage of those whose turn it is. One that begins to contend starts here, so idleness earns
   * nothing.
   */
  private double currentUsage;

  Grid(int partitions, Orders orders, long nowMs) {
    this.partitions = partitions;
    this.orders = orders;
    this.nowMs = nowMs;
    startedAtMs = nowMs;
  }

  public PoolSettings settings() {
    return settings;
  }

  /** A time that never steps back. */
  public long nowMs() {
    return nowMs;
  }

  /** The slots of all workers that nothing has taken. */
  public long unusedSlots() {
    return unusedSlots;
  }

  /** How much of all reservations their tenants do not hold. */
  public long unmet() {
    refresh();
    return unmet;
  }

  public Collection<Tenant> tenants() {
    return Collections.unmodifiableCollection(tenants.values());
  }

  /** Keeps in order the tenants that pass a test. When one's result changes, {@link #touch} it. */
  public Ranking rank(Predicate<Tenant> admits) {
    Ranking ranking = new Ranking(this, admits);
    rankings.add(ranking);
    touched.addAll(tenants.values());
    return ranking;
  }

  /** Says that what a policy counts or tests of a tenant has changed. */
  public void touch(String tenant) {
    touched.add(tenant(tenant));
  }

  /**
   * Starts up to so many tasks of a tenant's most urgent queue that the worker takes. Returns how
   * many.
   */
  public int grant(Seat seat, Tenant tenant, int most) {
    Offers queue = urgent(seat, tenant);
    return queue == null ? 0 : start(seat, tenant, queue, most);
  }

  /**
   * If a tenant's next task is of a type that is at its limit, starts one of that type for the
   * tenant whose turn it is. Returns whether it did.
   */
  public boolean grantInTurn(Seat seat, Tenant tenant) {
    Offers wanted = urgent(seat, tenant);
    if (wanted == null || !type(wanted.key.type()).turns.scarce) {
      return false;
    }
    String type = wanted.key.type();
    Turns line = type(type).turns;
    Tenant first = line.first(other -> other.contending && urgentOf(seat, other, type) != null);
    if (first == null || start(seat, first, requireNonNull(urgentOf(seat, first, type)), 1) == 0) {
      return false;
    }
    line.took(first);
    return true;
  }

  /** How many more tasks a tenant could start now, if there were slots. */
  public long demand(Tenant tenant) {
    long admitted =
        tenant.queues.stream()
            .mapToLong(queue -> Math.min(queue.total, typeRoom(queue.key.type())))
            .sum();
    return Math.min(admitted, tenant.gate.room(nowMs, certain));
  }

  /** Tells a worker to finish what it holds and exit. */
  public void retire(Seat seat) {
    unusedSlots -= seat.unused();
    seat.retired = true;
    orders.retire(seat.worker());
  }

  int typeRoom(String type) {
    return type(type).room(nowMs, certain);
  }

  Gate type(String name) {
    return types.computeIfAbsent(name, any -> new Gate(settings.type(name), startedAtMs));
  }

  Tenant tenant(String name) {
    return tenants.computeIfAbsent(
        name,
        any -> {
          Tenant tenant = new Tenant(name, new Gate(settings.tenant(name), startedAtMs));
          tenant.turn = ++turns;
          return tenant;
        });
  }

  void offer(QueueKey key, int partition, long count) {
    Offers queue =
        count == 0
            ? queues.get(key)
            : queues.computeIfAbsent(key, any -> new Offers(key, partitions, ++turns));
    if (queue == null) {
      return;
    }
    Tenant tenant = tenant(key.tenant());
    long change = count - queue.counts[partition];
    boolean opened = queue.total == 0;
    queue.counts[partition] = count;
    queue.total += change;
    queue.moved(0, nowMs);
    tenant.ready += change;
    ready += change;
    if (queue.total == 0) {
      queues.remove(key);
      tenant.queues.remove(queue);
      touched.add(tenant);
    } else if (opened) {
      tenant.queues.add(queue);
      touched.add(tenant);
    }
  }

  private @Nullable Offers urgent(Seat seat, Tenant tenant) {
    for (Offers queue : tenant.queues) {
      if (seat.vacancy.takes(queue.key.type()) && typeRoom(queue.key.type()) > 0) {
        return queue;
      }
    }
    return null;
  }

  /** A tenant's queue of a type, unless the worker could start one of a higher priority. */
  private @Nullable Offers urgentOf(Seat seat, Tenant tenant, String type) {
    Offers urgent = urgent(seat, tenant);
    return urgent == null
        ? null
        : tenant.queues.stream()
            .filter(
                queue ->
                    queue.key.priority() == urgent.key.priority() && queue.key.type().equals(type))
            .findFirst()
            .orElse(null);
  }

  private int start(Seat seat, Tenant tenant, Offers queue, int most) {
    int room =
        Math.min(
            Math.min(most, seat.free()),
            Math.min(tenant.gate.room(nowMs, certain), typeRoom(queue.key.type())));
    if (room <= 0) {
      return 0;
    }
    int partition = queue.nextPartition();
    int count = (int) Math.min(room, queue.counts[partition]);
    tenant.queues.remove(queue);
    queue.turn = ++turns;
    tenant.queues.add(queue);
    tenant.turn = ++turns;
    currentUsage = Math.max(currentUsage, tenant.usage);
    tenant.usage = Math.max(tenant.usage, currentUsage - MOST_CREDIT_MS);
    offer(queue.key, partition, queue.counts[partition] - count);
    queue.moved(count, nowMs);
    orders.start(queue.key, partition, seat.worker(), count);
    return count;
  }

  void forgetRankings() {
    rankings.clear();
  }

  /**
   * Brings all usage up to now, and forgets the tenants and types that there is nothing to know of.
   */
  void review() {
    touched.addAll(tenants.values());
    refresh();
    long waitingWeight =
        tenants.values().stream()
            .filter(tenant -> tenant.contending)
            .mapToLong(Tenant::weight)
            .sum();
    for (Tenant tenant : List.copyOf(tenants.values())) {
      boolean reserves =
          tenant.gate.quota.reserved() > 0 && settings.tenants().containsKey(tenant.name());
      if (tenant.ready == 0 && tenant.held == 0 && tenant.gate.atRest(nowMs) && !reserves) {
        // Its lead goes to those that wait, or tenants that come and go would always be ahead of
        // them.
        currentUsage +=
            Math.max(0, tenant.usage - currentUsage)
                * tenant.weight()
                / (waitingWeight + tenant.weight());
        tenants.remove(tenant.name());
        unmet -= tenant.unmet;
      }
    }
    types.values().removeIf(gate -> gate.atRest(nowMs));
    types.values().forEach(gate -> gate.turns.forgetIdle());
  }

  /** When a rate next admits a task. */
  long nextOpeningMs() {
    refresh();
    long atMs = alarms.isEmpty() ? Long.MAX_VALUE : alarms.first().alarmAtMs;
    for (Gate gate : types.values()) {
      atMs = Math.min(atMs, gate.opensAtMs(nowMs));
    }
    return atMs;
  }

  /** Puts the tenants that have changed in their places. */
  void refresh() {
    while (!alarms.isEmpty() && alarms.first().alarmAtMs <= nowMs) {
      touched.add(alarms.pollFirst());
    }
    if (!touched.isEmpty()) {
      touched.forEach(this::refresh);
      touched.clear();
    }
  }

  private void refresh(Tenant tenant) {
    tenant.usage += (double) tenant.held * (nowMs - tenant.usageAtMs) / tenant.weight();
    tenant.usageAtMs = nowMs;
    tenant.held = allocator == null ? 0 : allocator.held(tenant);
    unmet -= tenant.unmet;
    tenant.unmet = Math.max(0, tenant.gate.quota.reserved() - tenant.held);
    unmet += tenant.unmet;

    boolean contending = tenant.ready > 0 && tenant.gate.room(nowMs, certain) > 0;
    if (contending && !tenant.contending) {
      tenant.usage = Math.max(tenant.usage, currentUsage);
    }
    tenant.contending = contending;
    for (Offers queue : tenant.queues) {
      Gate gate = type(queue.key.type());
      if (contending && gate.limited()) {
        gate.turns.join(tenant);
      }
    }
    if (tenant.alarmAtMs != Long.MAX_VALUE) {
      alarms.remove(tenant);
    }
    tenant.alarmAtMs = tenant.ready > 0 ? tenant.gate.opensAtMs(nowMs) : Long.MAX_VALUE;
    if (tenant.alarmAtMs != Long.MAX_VALUE) {
      alarms.add(tenant);
    }
    rankings.forEach(ranking -> ranking.update(tenant));
  }
}
