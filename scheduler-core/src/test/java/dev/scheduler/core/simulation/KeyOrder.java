package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Whose turn it is on each ordering key (G5), worked out from the open tasks alone. */
final class KeyOrder {
  private record Line(String tenant, String orderingKey) {}

  private record Place(boolean started, long runAtMs, long arrival) {}

  private static final Comparator<Place> TURN =
      Comparator.comparing((Place place) -> !place.started())
          .thenComparingLong(Place::runAtMs)
          .thenComparingLong(Place::arrival);

  private final Map<Line, Map<TaskKey, Place>> lines = new HashMap<>();

  /** The waiting tasks that named no time, in the order of their records, whatever clocks say. */
  private final Map<Line, Set<TaskKey>> dueAtOnce = new HashMap<>();

  private long arrivals;

  boolean mayStart(TaskKey key) {
    Map<TaskKey, Place> line = line(key);
    return !key.ordered()
        || (line.containsKey(key) && Collections.min(line.values(), TURN).equals(line.get(key)));
  }

  boolean passesAnEarlierArrival(TaskKey key) {
    Set<TaskKey> waiting = dueAtOnce(key);
    return waiting.contains(key) && !waiting.iterator().next().equals(key);
  }

  /** A correction has taken so long that this task need not wait for those that it has not met. */
  void letPassThosePutOff(Task task) {
    Map<TaskKey, Place> line = line(task.key());
    if (task.spec().immediate()) {
      dueAtOnce(task.key()).removeIf(key -> line.get(key).runAtMs() > task.spec().runAtMs());
    }
  }

  void update(Task task, boolean newVersion, Event event) {
    if (event != Event.DUPLICATE && event != Event.RETIMED) {
      dueAtOnce(task.key()).remove(task.key());
    }
    boolean byRecord = event == Event.SCHEDULED || event == Event.REPLACED;
    if (byRecord
        && task.pending()
        && task.key().ordered()
        && task.spec().immediate()
        && !task.holdsKey()) {
      dueAtOnce(task.key()).add(task.key());
    }
    Map<TaskKey, Place> line = line(task.key());
    Place old = line.remove(task.key());
    if (task.open() && task.key().ordered()) {
      // Whether a new version inherits the key depends on how the last one's attempt ended.
      boolean started =
          task.attempt() != null
              || (old != null && old.started() && (!newVersion || task.holdsKey()));
      line.put(
          task.key(),
          new Place(
              started,
              task.spec().runAtMs(),
              newVersion || task.spec().runAtMs() != old.runAtMs() ? ++arrivals : old.arrival()));
    }
  }

  private Set<TaskKey> dueAtOnce(TaskKey key) {
    return dueAtOnce.computeIfAbsent(
        new Line(key.tenant(), key.orderingKey()), first -> new LinkedHashSet<>());
  }

  private Map<TaskKey, Place> line(TaskKey key) {
    return lines.computeIfAbsent(
        new Line(key.tenant(), key.orderingKey()), first -> new HashMap<>());
  }
}
