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
 * Nothing that is done for each task walks the tenants, the queues or the workers.
 */
public final class Grid {
  /** How far behind the others' usage a tenant may be, so that it cannot save up for long. */
  private static final double MOST_CREDIT_MS = 60_000;

  /** Carries out what a policy decides. */
  public interface Orders {
    /** The pool must count the tasks as taken before it returns. */
    void start(QueueKey queue, int partition, String worker, int count);

    /**
     * How many of so many tasks there is memory for. The pool must be told to {@link #start} them
     * next. With 0, the queue is passed over until {@link Dispatch#retryDeferred}.
     */
    default int admit(QueueKey queue, int partition, int count) {
      return count;
    }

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

  /** Those of the gates in {@link #types} that can hold a task back. */
  final Set<Gate> restrictedTypes = new LinkedHashSet<>();

  final TypeGroups groups = new TypeGroups();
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

  /** The queues that wait for memory for their payloads, and are listed in no group meanwhile. */
  private final Set<Offers> deferred = new LinkedHashSet<>();

  private final NavigableSet<Tenant> alarms =
      new TreeSet<>(
          Comparator.<Tenant>comparingLong(tenant -> tenant.alarmAtMs).thenComparing(Tenant::name));
  private final long startedAtMs;
  private long turns;
  private long unmet;

  /**
   * The usage of the tenants whose turn it is. A tenant that begins to contend starts at this
   * usage, so idleness earns nothing.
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
    for (Offers queue = urgent(seat, tenant); queue != null; queue = urgent(seat, tenant)) {
      int count = start(seat, tenant, queue, most);
      if (!deferred.contains(queue)) {
        return count;
      }
    }
    return 0;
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
    long admitted = tenant.ready;
    for (Map.Entry<String, NavigableSet<Offers>> group : tenant.groups.entrySet()) {
      if (!group.getKey().equals(TypeGroups.PLAIN)) {
        int room = typeRoom(group.getKey());
        admitted -=
            group.getValue().stream().mapToLong(queue -> Math.max(0, queue.total - room)).sum();
      }
    }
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

  /** Whether a worker takes the types of a group, and their limits admit another task. */
  boolean startable(Vacancy vacancy, String group) {
    return TypeGroups.takes(vacancy, group)
        && (group.equals(TypeGroups.PLAIN) || typeRoom(group) > 0);
  }

  String groupOf(String type) {
    return groups.of(type, settings);
  }

  Gate type(String name) {
    return types.computeIfAbsent(
        name,
        any -> {
          Gate gate = new Gate(settings.type(name), startedAtMs);
          if (TypeGroups.restricted(gate.quota)) {
            restrictedTypes.add(gate);
          }
          return gate;
        });
  }

  /** Sorts the queues again, after a change of the settings or of the types that workers name. */
  void regroup() {
    for (Offers queue : queues.values()) {
      String group = groupOf(queue.key.type());
      if (!group.equals(queue.group)) {
        Tenant tenant = tenant(queue.key.tenant());
        tenant.unlist(queue);
        queue.group = group;
        tenant.list(queue);
        deferred.remove(queue);
        touched.add(tenant);
      }
    }
  }

  void retryDeferred() {
    for (Offers queue : deferred) {
      Tenant tenant = tenant(queue.key.tenant());
      tenant.list(queue);
      touched.add(tenant);
    }
    deferred.clear();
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
            : queues.computeIfAbsent(
                key, any -> new Offers(key, groupOf(key.type()), partitions, ++turns));
    if (queue == null) {
      return;
    }
    Tenant tenant = tenant(key.tenant());
    boolean opened = queue.total == 0;
    long change = queue.set(partition, count);
    queue.moved(0, nowMs);
    tenant.ready += change;
    ready += change;
    if (queue.total == 0) {
      queues.remove(key);
      deferred.remove(queue);
      tenant.queues.remove(queue);
      tenant.unlist(queue);
      touched.add(tenant);
    } else if (opened) {
      tenant.queues.add(queue);
      tenant.list(queue);
      touched.add(tenant);
    }
  }

  private @Nullable Offers urgent(Seat seat, Tenant tenant) {
    Offers best = null;
    for (Map.Entry<String, NavigableSet<Offers>> group : tenant.groups.entrySet()) {
      Offers first = group.getValue().first();
      if ((best == null || Offers.ORDER.compare(first, best) < 0)
          && startable(seat.vacancy, group.getKey())) {
        best = first;
      }
    }
    return best;
  }

  /** A tenant's queue of a limited type, unless the worker could start one of a higher priority. */
  private @Nullable Offers urgentOf(Seat seat, Tenant tenant, String type) {
    Offers urgent = urgent(seat, tenant);
    NavigableSet<Offers> ofType = tenant.groups.get(type);
    return urgent == null
            || ofType == null
            || ofType.first().key.priority() != urgent.key.priority()
        ? null
        : ofType.first();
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
    int count = orders.admit(queue.key, partition, (int) Math.min(room, queue.count(partition)));
    tenant.unlist(queue);
    if (count == 0) {
      deferred.add(queue);
      touched.add(tenant);
      return 0;
    }
    queue.turn = ++turns;
    tenant.list(queue);
    tenant.turn = ++turns;
    currentUsage = Math.max(currentUsage, tenant.usage);
    tenant.usage = Math.max(tenant.usage, currentUsage - MOST_CREDIT_MS);
    offer(queue.key, partition, queue.count(partition) - count);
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
        // The departing tenant's lead in usage is spread over the tenants that wait. Otherwise
        // tenants that come and go would always be served before them.
        currentUsage +=
            Math.max(0, tenant.usage - currentUsage)
                * tenant.weight()
                / (waitingWeight + tenant.weight());
        tenants.remove(tenant.name());
        unmet -= tenant.unmet;
      }
    }
    types.values().removeIf(gate -> gate.atRest(nowMs));
    restrictedTypes.removeIf(gate -> gate.atRest(nowMs));
    restrictedTypes.forEach(gate -> gate.turns.forgetIdle());
  }

  /** When a rate next admits a task. */
  long nextOpeningMs() {
    refresh();
    long atMs = alarms.isEmpty() ? Long.MAX_VALUE : alarms.first().alarmAtMs;
    for (Gate gate : restrictedTypes) {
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
    for (String group : tenant.groups.keySet()) {
      if (contending && !group.equals(TypeGroups.PLAIN) && type(group).limited()) {
        type(group).turns.join(tenant);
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
