package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.TaskKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Judges that a home applies its records once each and in order (G1, G6, rules 7 and 20).
 *
 * <p>A record that Kafka has lost may have been read before, and any copy of a forward may be the
 * one that counts. A step does not always show which record caused it, so this keeps every reading
 * of the steps that is still possible. A step that fits none of them is a violation.
 */
final class RecordOrder {
  /** The next record to look at, and the numbers of the originals that have had their effect. */
  private record Reading(int next, BitSet applied) {
    Reading passing() {
      return new Reading(next + 1, applied);
    }

    boolean has(Published record) {
      return applied.get(record.original.number);
    }
  }

  private final List<Published> records = new ArrayList<>();
  private Set<Reading> readings = Set.of(new Reading(0, new BitSet()));
  private boolean afterGap;

  void add(Published record) {
    records.add(record);
  }

  /**
   * Retention has deleted records that the home may not have applied. It cannot tell a forward that
   * expired from one that failed, so it may now take forwards early, and then again in their turn.
   */
  void recordsExpired() {
    afterGap = true;
  }

  /** Takes a step that a record has caused, and returns whether one of the next records fits. */
  boolean apply(TaskKey key, Predicate<Published> fits) {
    Set<Reading> after = new LinkedHashSet<>();
    for (Reading reading : reachable()) {
      Published record = reading.next() < records.size() ? records.get(reading.next()) : null;
      if (record != null && record.names(key) && mayApply(reading, record) && fits.test(record)) {
        BitSet applied = (BitSet) reading.applied().clone();
        applied.set(record.original.number);
        after.add(new Reading(reading.next() + 1, applied));
      }
    }
    readings = after.isEmpty() ? readings : after;
    return !after.isEmpty();
  }

  /** Lets the cancels of some tasks count as applied, where they are next. */
  void passCancels(Predicate<TaskKey> done) {
    Set<Reading> after = new LinkedHashSet<>(readings);
    for (Reading from : readings) {
      for (Reading at = from; at.next() < records.size(); at = at.passing()) {
        Published record = records.get(at.next());
        if (record.cancels() && done.test(record.submission.key())) {
          after.add(at.passing());
        } else if (!mayPass(at, record)) {
          break;
        }
      }
    }
    readings = after;
  }

  /** Whether some reading leaves none of the chosen records to be applied. */
  boolean settled(Predicate<Published> chosen) {
    return reachable().stream()
        .anyMatch(
            reading ->
                records.subList(reading.next(), records.size()).stream()
                    .noneMatch(record -> chosen.test(record) && !mayPass(reading, record)));
  }

  /** Whether every reading has a forward applied although an earlier one of its origin was not. */
  boolean skippedAForward(Predicate<Published> ofOrigin) {
    return readings.stream()
        .allMatch(
            reading ->
                records.stream()
                    .filter(record -> record.isForward() && ofOrigin.test(record.original))
                    .filter(record -> !record.cancels() && !record.lacksId())
                    .filter(record -> !record.original.gone() && !record.rejected)
                    .anyMatch(record -> !reading.has(record) && overtaken(reading, record)));
  }

  /** The records that the readings cannot get past. */
  @Override
  public String toString() {
    return reachable().stream()
        .filter(at -> at.next() < records.size() && !mayPass(at, records.get(at.next())))
        .map(at -> records.get(at.next()))
        .distinct()
        .toList()
        .toString();
  }

  private Set<Reading> reachable() {
    Set<Reading> all = new LinkedHashSet<>();
    for (Reading from : readings) {
      Reading at = from;
      while (all.add(at) && at.next() < records.size() && mayPass(at, records.get(at.next()))) {
        at = at.passing();
      }
    }
    return all;
  }

  private boolean mayPass(Reading reading, Published record) {
    return !record.binding
        || record.gone()
        || record.rejected
        || reading.has(record)
        || (record.isForward() && record.original.excused());
  }

  private boolean mayApply(Reading reading, Published record) {
    if (record.cancels()) {
      return false;
    }
    if (!record.isForward() || afterGap) {
      return record.isForward() || !reading.has(record);
    }
    for (Published before = record.original.previous; before != null; before = before.previous) {
      if (!reading.has(before) && !before.cancels() && !before.excused()) {
        return false;
      }
    }
    return !reading.has(record) && !overtaken(reading, record);
  }

  private boolean overtaken(Reading reading, Published forward) {
    Published original = forward.original;
    return records.subList(0, reading.next()).stream()
        .anyMatch(
            other ->
                other.original.partition == original.partition
                    && other.original.number > original.number
                    && reading.has(other));
  }
}
