package dev.scheduler.core.pool.roster;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The workers that are there, and the last that went. Only {@link #apply} changes it. */
public final class Roster {
  static final int DEPARTED_KEPT = 100;

  private final Map<String, Map<String, WorkerEvent>> present = new TreeMap<>();
  private final Deque<WorkerEvent> departed = new ArrayDeque<>();

  public static Roster read(Bytes snapshot) {
    Roster roster = new Roster();
    for (ByteReader in = new ByteReader(snapshot); in.hasMore(); ) {
      roster.apply(WorkerEvent.read(in));
    }
    return roster;
  }

  public Bytes snapshot() {
    ByteWriter out = new ByteWriter();
    rows().forEach(row -> row.write(out));
    return out.toBytes();
  }

  /** The rows of the present workers, by pool and name, followed by those of departed workers. */
  public List<WorkerEvent> rows() {
    return Stream.concat(
            present.values().stream().flatMap(pool -> pool.values().stream()), departed.stream())
        .toList();
  }

  /** A worker's rows, one for each pool that it serves now. */
  public List<WorkerEvent> find(String worker) {
    return present.values().stream()
        .map(pool -> pool.get(worker))
        .filter(Objects::nonNull)
        .toList();
  }

  public Set<String> draining(String pool) {
    return workers(pool).values().stream()
        .filter(row -> row.kind() == WorkerEvent.Kind.DRAINING)
        .map(WorkerEvent::worker)
        .collect(Collectors.toSet());
  }

  /** The events that make the roster agree with a pool. */
  public List<WorkerEvent> reconcile(RollCall call, long nowMs) {
    Map<String, WorkerEvent> known = workers(call.pool());
    List<WorkerEvent> events = new ArrayList<>();
    for (String worker : call.present()) {
      if (!known.containsKey(worker)) {
        events.add(new WorkerEvent(call.pool(), worker, WorkerEvent.Kind.ACTIVE, nowMs));
      }
    }
    for (String worker : known.keySet()) {
      if (call.left().contains(worker)) {
        events.add(new WorkerEvent(call.pool(), worker, WorkerEvent.Kind.LEFT, nowMs));
      } else if (call.complete() && !call.present().contains(worker)) {
        events.add(new WorkerEvent(call.pool(), worker, WorkerEvent.Kind.LOST, nowMs));
      }
    }
    return events;
  }

  public List<WorkerEvent> drain(String worker, long nowMs) {
    return find(worker).stream()
        .filter(row -> row.kind() == WorkerEvent.Kind.ACTIVE)
        .map(row -> new WorkerEvent(row.pool(), worker, WorkerEvent.Kind.DRAINING, nowMs))
        .toList();
  }

  public Roster apply(WorkerEvent event) {
    departed.removeIf(
        row -> row.worker().equals(event.worker()) && row.pool().equals(event.pool()));
    Map<String, WorkerEvent> pool = present.computeIfAbsent(event.pool(), any -> new TreeMap<>());
    if (event.kind().present()) {
      pool.put(event.worker(), event);
      return this;
    }
    pool.remove(event.worker());
    if (pool.isEmpty()) {
      present.remove(event.pool());
    }
    departed.add(event);
    if (departed.size() > DEPARTED_KEPT) {
      departed.remove();
    }
    return this;
  }

  private Map<String, WorkerEvent> workers(String pool) {
    return present.getOrDefault(pool, Map.of());
  }
}
