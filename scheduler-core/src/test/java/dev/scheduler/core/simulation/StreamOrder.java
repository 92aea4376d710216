package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.TaskKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges, wherever the homes are, that the records which were published to one partition for one
 * task take effect once each and in order (G1, G6, rule 28).
 *
 * <p>A step does not always show which record caused it, so this keeps every reading that is still
 * possible. A reading says how many records of each partition have had their effect.
 */
final class StreamOrder {
  private final Map<TaskKey, Map<Integer, List<Published>>> streams = new LinkedHashMap<>();
  private final Map<TaskKey, Set<Map<Integer, Integer>>> readings = new HashMap<>();
  private final List<Published> unnamed = new ArrayList<>();

  /** A cancel may make no step, so it is left out. */
  void add(Published record) {
    if (record.lacksId()) {
      unnamed.add(record);
    } else if (!record.cancels()) {
      streams
          .computeIfAbsent(record.submission.key(), key -> new TreeMap<>())
          .computeIfAbsent(record.partition, partition -> new ArrayList<>())
          .add(record);
    }
  }

  /** Takes a step that a record has caused, and returns whether one of the next records fits. */
  boolean apply(TaskKey key, Predicate<Published> fits) {
    if (!streams.containsKey(key)) {
      return unnamed.stream().anyMatch(record -> record.names(key) && fits.test(record));
    }
    Set<Map<Integer, Integer>> after = new LinkedHashSet<>();
    for (Map<Integer, Integer> reading : readingsOf(key)) {
      streams
          .get(key)
          .forEach(
              (partition, records) -> {
                int next = reading.getOrDefault(partition, 0);
                if (next < records.size() && fits.test(records.get(next))) {
                  Map<Integer, Integer> further = new TreeMap<>(reading);
                  further.put(partition, next + 1);
                  after.add(further);
                }
              });
    }
    readings.put(key, after);
    return !after.isEmpty();
  }

  /**
   * A record that has yet to have its effect. Only one that is alone for its task is ever rejected.
   */
  Optional<Published> unapplied(Predicate<Published> hasTask) {
    Stream<Published> named =
        streams.keySet().stream()
            .filter(
                key ->
                    readingsOf(key).stream()
                        .allMatch(reading -> left(key, reading).findAny().isPresent()))
            .flatMap(key -> readingsOf(key).stream().flatMap(reading -> left(key, reading)));
    return Stream.concat(named, unnamed.stream().filter(hasTask.negate())).findFirst();
  }

  private Stream<Published> left(TaskKey key, Map<Integer, Integer> reading) {
    return streams.get(key).entrySet().stream()
        .flatMap(
            stream -> stream.getValue().stream().skip(reading.getOrDefault(stream.getKey(), 0)))
        .filter(record -> !record.excused());
  }

  private Set<Map<Integer, Integer>> readingsOf(TaskKey key) {
    return readings.getOrDefault(key, Set.of(Map.of()));
  }
}
