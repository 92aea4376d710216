package dev.scheduler.core.grid;

import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.task.QueueKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pool's side of its {@link Grid}: tells it what is ready and what runs, and has its policy
 * allocate.
 */
public final class Dispatch {
  /** About how many tenants and queues a pool may walk in a second, to review or to report them. */
  private static final int WALKED_PER_TICK = 2_000;

  private static final int MOST_TICKS_PER_WALK = 15;

  private final Grid grid;
  private final Map<String, Seat> seats = new LinkedHashMap<>();
  private @Nullable AllocationPolicy policy;
  private long wallMs;
  private int ticksSinceReview;

  /** It grants nothing until it is configured. */
  public Dispatch(int partitions, Grid.Orders orders, long nowMs) {
    grid = new Grid(partitions, orders, 0);
    wallMs = nowMs;
  }

  /** With no policy, as when this instance lacks the one that is set, nothing starts. */
  public void configure(PoolSettings settings, @Nullable AllocationPolicy next) {
    boolean reopen = !Objects.equals(next, policy) || settings.recycle() != grid.settings.recycle();
    grid.settings = settings;
    settings.tenants().keySet().stream()
        .filter(name -> !name.equals(Section.EACH))
        .forEach(grid::tenant);
    grid.tenants.forEach(
        (name, tenant) -> tenant.gate.configure(settings.tenant(name), grid.nowMs));
    grid.restrictedTypes.clear();
    grid.types.forEach(
        (name, gate) -> {
          gate.configure(settings.type(name), grid.nowMs);
          if (TypeGroups.restricted(gate.quota)) {
            grid.restrictedTypes.add(gate);
          } else {
            gate.turns.clear();
          }
        });
    grid.regroup();
    if (reopen) {
      policy = next;
      grid.forgetRankings();
      grid.allocator = next == null ? null : next.open(grid);
      seats.values().forEach(this::changed);
    }
    grid.review();
  }

  public void setTime(long nowMs) {
    grid.refresh();
    grid.nowMs += Math.max(0, nowMs - wallMs);
    wallMs = nowMs;
  }

  /** Says whether every partition has named its running attempts. */
  public void certain(boolean certain) {
    if (certain != grid.certain) {
      grid.certain = certain;
      grid.review();
    }
  }

  public long ready() {
    return grid.ready;
  }

  public void offer(QueueKey queue, int partition, long count) {
    grid.offer(queue, partition, count);
  }

  public void withdraw(int partition) {
    grid.queues.values().stream()
        .filter(queue -> queue.count(partition) > 0)
        .toList()
        .forEach(queue -> grid.offer(queue.key, partition, 0));
  }

  /** Lets the queues compete again for which {@link Grid.Orders#admit} had no memory. */
  public void retryDeferred() {
    grid.retryDeferred();
  }

  /** Whether a worker has attempts or grants. */
  public boolean occupied(String worker) {
    Seat seat = seats.get(worker);
    return seat != null && seat.taken > 0;
  }

  /** Whether nothing is ready, granted or running, and no rate has a recent start to remember. */
  public boolean atRest() {
    return grid.ready == 0
        && grid.tenants.values().stream().allMatch(tenant -> tenant.gate.atRest(grid.nowMs))
        && grid.restrictedTypes.stream().allMatch(gate -> gate.atRest(grid.nowMs));
  }

  /** Counts a worker's slots as taken by a queue's tasks, or with a negative count, as freed. */
  public void occupy(String worker, QueueKey queue, int count) {
    grid.tenant(queue.tenant()).gate.busy += count;
    grid.type(queue.type()).busy += count;
    grid.touch(queue.tenant());
    change(
        worker,
        seat -> {
          if (count > 0) {
            seat.note(queue.tenant());
          }
          seat.taken += count;
        });
  }

  /** Counts a grant as on its way, or with a negative count, as settled. */
  public void grant(String worker, QueueKey queue, int count) {
    grid.tenant(queue.tenant()).gate.granted += count;
    grid.type(queue.type()).granted += count;
    occupy(worker, queue, count);
  }

  /** Counts starts against a queue's rates, or with a negative count, hands them back. */
  public void useRate(QueueKey queue, int count) {
    grid.tenant(queue.tenant()).gate.use(count, grid.nowMs);
    grid.type(queue.type()).use(count, grid.nowMs);
    grid.touch(queue.tenant());
  }

  /** Whether a task of this queue that might be running must count as running. */
  public boolean strict(QueueKey queue) {
    return grid.settings.tenant(queue.tenant()).capped()
        || grid.settings.type(queue.type()).capped()
        || (grid.allocator != null && grid.allocator.exclusive());
  }

  public Vacancy vacancyOf(String worker) {
    Seat seat = seats.get(worker);
    return seat == null ? Vacancy.NONE : seat.vacancy;
  }

  public void vacancy(String worker, Vacancy vacancy) {
    change(
        worker,
        seat -> {
          seat.vacancy = vacancy;
          seat.capacity = vacancy.capacity();
          seat.lingering = vacancy.lingering();
          if (!vacancy.equals(Vacancy.NONE)) {
            seat.lastVacancy = vacancy;
            seat.usable = vacancy.lingering() ? vacancy.capacity() : Integer.MAX_VALUE;
          }
        });
    if (!grid.groups.cover(vacancy)) {
      grid.groups.rename(seats.values());
      grid.regroup();
    }
  }

  /** An attempt has ended that the worker may still be running. Its next vacancy says. */
  public void linger(String worker) {
    change(
        worker,
        seat -> {
          seat.capacity--;
          seat.usable = Math.min(seat.usable, seat.slots) - 1;
          seat.lingering = true;
        });
  }

  public void slots(String worker, int slots) {
    change(worker, seat -> seat.slots = slots);
  }

  /** Whoever polls under this name from now on is another process. */
  public void left(String worker) {
    change(
        worker,
        seat -> {
          seat.retired = false;
          seat.bound = false;
          seat.served = null;
        });
  }

  /** Answers {@link Grid.Orders#bind}, with null if that has failed. */
  public void bound(String worker, @Nullable String tenant) {
    if (seats.containsKey(worker)) {
      change(
          worker,
          seat -> {
            seat.binding = false;
            seat.bound = tenant != null;
            if (tenant != null) {
              seat.noteServed(tenant);
            }
          });
    }
  }

  /** Forgets a worker, unless it has attempts or grants. Returns whether it did. */
  public boolean forget(String worker) {
    if (occupied(worker)) {
      return false;
    }
    vacancy(worker, Vacancy.NONE);
    slots(worker, 0);
    seats.remove(worker);
    return true;
  }

  /** Grants all that can start now, and returns how long until a rate admits more. */
  public long allocate() {
    AllocationPolicy.Allocator allocator = grid.allocator;
    if (allocator == null
        || grid.settings.paused()
        || grid.ready == 0
        || (allocator.exclusive() && !grid.certain)) {
      return Long.MAX_VALUE;
    }
    allocator.allocate();
    grid.restrictedTypes.forEach(
        gate -> gate.turns.scarce = gate.room(grid.nowMs, grid.certain) == 0);
    long atMs = grid.nextOpeningMs();
    return atMs == Long.MAX_VALUE ? atMs : atMs - grid.nowMs;
  }

  /** How many seconds are to pass between two walks over all tenants and queues. */
  public int ticksPerWalk() {
    return Math.min(
        MOST_TICKS_PER_WALK,
        1 + Math.max(grid.tenants.size(), grid.queues.size()) / WALKED_PER_TICK);
  }

  public void tick() {
    Optional.ofNullable(grid.allocator).ifPresent(AllocationPolicy.Allocator::tick);
    if (++ticksSinceReview >= ticksPerWalk()) {
      ticksSinceReview = 0;
      grid.review();
    }
  }

  /** Says what holds tasks back, as things stand now. */
  public Obstacles obstacles() {
    return new Obstacles(grid, seats.values());
  }

  public long slots() {
    return seats.values().stream().mapToLong(Seat::slots).sum();
  }

  /**
   * The counts of each tenant that has tasks or slots. The room under a type's limits is counted
   * for the first tenants that want it.
   */
  public Map<String, Usage> usage(Map<String, Long> running) {
    Map<String, Usage> all = new TreeMap<>();
    Map<String, Long> typeRoom = new HashMap<>();
    for (Tenant tenant : grid.tenants.values()) {
      long room = grid.settings.paused() ? 0 : tenant.gate.room(grid.nowMs, true);
      long wanting = 0;
      for (Offers queue : tenant.queues) {
        long left = typeRoom.computeIfAbsent(queue.group, this::roomOfGroup);
        long admitted = Math.min(queue.total, Math.min(left, room - wanting));
        typeRoom.put(queue.group, left - admitted);
        wanting += admitted;
      }
      long live = running.getOrDefault(tenant.name(), 0L);
      Usage usage =
          new Usage(
              tenant.ready,
              live,
              grid.allocator == null ? live : grid.allocator.slots(tenant),
              tenant.busy() + wanting);
      if (!usage.equals(Usage.NONE)) {
        all.put(tenant.name(), usage);
      }
    }
    return all;
  }

  private long roomOfGroup(String group) {
    return group.equals(TypeGroups.PLAIN)
        ? Long.MAX_VALUE
        : grid.type(group).room(grid.nowMs, true);
  }

  private void change(String worker, Consumer<Seat> change) {
    Seat seat = seats.computeIfAbsent(worker, Seat::new);
    grid.unusedSlots -= seat.unused();
    change.accept(seat);
    grid.unusedSlots += seat.unused();
    changed(seat);
  }

  private void changed(Seat seat) {
    if (grid.allocator != null) {
      grid.allocator.changed(seat);
    }
  }
}
