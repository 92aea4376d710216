package dev.scheduler.core.grid;

import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Reason;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.settings.Quota;
import dev.scheduler.core.settings.Stops;
import dev.scheduler.core.task.QueueKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says what keeps a pool's due tasks from starting. It walks the workers, so no grant uses it. */
public final class Obstacles {
  /** The slots of the workers that take a type. */
  private record Room(long slots, long unused, long emptySeats) {}

  private final Grid grid;
  private final Collection<Seat> seats;
  private final Room everyone;
  private final Map<String, Room> rooms = new HashMap<>();

  Obstacles(Grid grid, Collection<Seat> seats) {
    this.grid = grid;
    this.seats = seats;
    everyone = roomOf(seats);
  }

  /** Gives one hold-up for each obstacle, which counts all the tasks behind that obstacle. */
  public List<HoldUp> all() {
    Map<HoldUp, HoldUp> all = new LinkedHashMap<>();
    for (Offers queue : grid.queues.values()) {
      HoldUp found = of(queue.key);
      HoldUp kind =
          found.reason() == Reason.STARTING ? busy(queue.key, room(queue.key.type())) : found;
      all.merge(
          kind,
          kind.withTasks(queue.total, queue.waitMs(grid.nowMs)),
          (one, other) ->
              one.withTasks(
                  one.ready() + other.ready(), Math.max(one.waitedMs(), other.waitedMs())));
    }
    return List.copyOf(all.values());
  }

  public HoldUp of(QueueKey queue) {
    Room room = room(queue.type());
    HoldUp byTenant =
        limit(
            queue,
            "tenants",
            queue.tenant(),
            grid.settings.tenant(queue.tenant()),
            Optional.ofNullable(grid.tenants.get(queue.tenant()))
                .map(tenant -> tenant.gate)
                .orElse(null));
    HoldUp byType =
        limit(
            queue,
            "types",
            queue.type(),
            grid.settings.type(queue.type()),
            grid.types.get(queue.type()));
    HoldUp limit =
        byTenant == null || (byType != null && byType.reason() == Reason.PAUSED)
            ? byType
            : byTenant;
    if (grid.settings.paused()) {
      return ofPool(Reason.PAUSED, queue);
    }
    if (limit != null && (limit.reason() == Reason.PAUSED || room.slots() > 0)) {
      return limit;
    }
    if (room.slots() == 0) {
      return room("").slots() == 0
          ? ofPool(Reason.NO_WORKERS, queue)
          : new HoldUp(Reason.NO_WORKERS, queue.pool(), "types", queue.type(), "", 0, 0);
    }
    boolean exclusive = grid.allocator != null && grid.allocator.exclusive();
    if (exclusive && !grid.certain) {
      return ofPool(Reason.PARTITION_UNAVAILABLE, queue);
    }
    Tenant tenant = grid.tenants.get(queue.tenant());
    long usable = exclusive ? room.emptySeats() : grid.unusedSlots;
    if (room.unused() == 0 || usable == 0) {
      return busy(queue, room);
    }
    boolean reserved = usable <= grid.unmet() && (tenant == null || tenant.unmet == 0);
    if (reserved) {
      return ofPool(Reason.RESERVED, queue);
    }
    // A slot that is free at this instant is no relief to a queue that has long been waiting.
    Offers offers = grid.queues.get(queue);
    boolean backlog =
        offers != null
            && offers.total > room.unused()
            && offers.waitMs(grid.nowMs) > Punctuality.ON_TIME_MS;
    return backlog ? busy(queue, room) : ofPool(Reason.STARTING, queue);
  }

  private @Nullable HoldUp limit(
      QueueKey queue, String section, String name, Quota quota, @Nullable Gate gate) {
    Stops stops = grid.settings.stops();
    Long heldUntilMs = stops.heldUntilMs(section, name);
    if (section.equals("tenants") && stops.stopsEverywhere(name)) {
      return new HoldUp(Reason.PAUSED, queue.pool(), section, name, HoldUp.IN_ALL_POOLS, 0, 0);
    } else if (heldUntilMs != null) {
      return new HoldUp(Reason.HELD, queue.pool(), section, name, Times.format(heldUntilMs), 0, 0);
    } else if (quota.paused()) {
      return new HoldUp(Reason.PAUSED, queue.pool(), section, name, "", 0, 0);
    }
    if ((gate == null ? 0 : gate.busy) >= quota.maxRunning()) {
      return new HoldUp(
          Reason.CONCURRENCY_LIMIT,
          queue.pool(),
          section,
          name,
          String.valueOf(quota.maxRunning()),
          0,
          0);
    }
    if (quota.capped() && !grid.certain) {
      return ofPool(Reason.PARTITION_UNAVAILABLE, queue);
    }

    boolean paced = quota.rate() != null && gate != null && gate.paced(grid.nowMs);
    return paced
        ? new HoldUp(
            Reason.RATE_LIMIT, queue.pool(), section, name, String.valueOf(quota.rate()), 0, 0)
        : null;
  }

  private HoldUp busy(QueueKey queue, Room room) {
    boolean exclusive = grid.allocator != null && grid.allocator.exclusive();
    boolean some = room.slots() < room("").slots();
    return new HoldUp(
        Reason.WORKERS_BUSY,
        queue.pool(),
        some ? "types" : "",
        some ? queue.type() : "",
        "%d of %d slots taken%s"
            .formatted(
                room.slots() - room.unused(),
                room.slots(),
                exclusive ? ", and each worker serves one tenant" : ""),
        0,
        0);
  }

  private static HoldUp ofPool(Reason reason, QueueKey queue) {
    return new HoldUp(reason, queue.pool(), "", "", "", 0, 0);
  }

  /** The room of the workers that take a type, or of all workers for the empty type. */
  private Room room(String type) {
    return type.isEmpty() ? everyone : rooms.computeIfAbsent(grid.groupOf(type), this::roomOfGroup);
  }

  private Room roomOfGroup(String group) {
    return roomOf(
        seats.stream().filter(seat -> TypeGroups.takes(seat.lastVacancy, group)).toList());
  }

  private static Room roomOf(Collection<Seat> taking) {
    return new Room(
        taking.stream().mapToLong(Seat::slots).sum(),
        taking.stream().mapToLong(Seat::unused).sum(),
        taking.stream().filter(seat -> seat.slots() > 0 && seat.empty()).count());
  }
}
