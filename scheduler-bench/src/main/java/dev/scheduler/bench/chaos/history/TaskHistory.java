package dev.scheduler.bench.chaos.history;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one task.
 *
 * @param runs in the order of their starts
 * @param stored the latest reading, if there was one
 */
public record TaskHistory(
    Plan plan,
    List<Sent> records,
    @Nullable Cancel cancel,
    List<Run> runs,
    @Nullable Stored stored) {

  public static TaskHistory of(Plan plan) {
    return new TaskHistory(plan, List.of(), null, List.of(), null);
  }

  public String id() {
    return plan.id();
  }

  /** Adds a record, in place of what was known of it. */
  public TaskHistory with(Sent sent) {
    Stream<Sent> others = records.stream().filter(old -> old.purpose() != sent.purpose());
    return new TaskHistory(
        plan, Stream.concat(others, Stream.of(sent)).toList(), cancel, runs, stored);
  }

  /** Adds a run, in place of what was known of it. */
  public TaskHistory with(Run run) {
    Stream<Run> others = runs.stream().filter(old -> !old.name().equals(run.name()));
    List<Run> all =
        Stream.concat(others, Stream.of(run))
            .sorted(Comparator.comparingLong(Run::started))
            .toList();
    return new TaskHistory(plan, records, cancel, all, stored);
  }

  public TaskHistory with(Cancel newCancel) {
    return new TaskHistory(plan, records, newCancel, runs, stored);
  }

  public TaskHistory with(Stored newStored) {
    return new TaskHistory(plan, records, cancel, runs, newStored);
  }

  public Optional<Sent> sent(Sent.Purpose purpose) {
    return records.stream().filter(sent -> sent.purpose() == purpose).findFirst();
  }

  /** When the original record was acknowledged. */
  public long acknowledged() {
    return sent(Sent.Purpose.ORIGINAL).map(Sent::acknowledged).orElse(History.NEVER);
  }

  /** When the service both had the task and might start it. */
  public long due() {
    return Math.max(plan.runAt(), acknowledged());
  }

  public long firstStart() {
    return runs.isEmpty() ? History.NEVER : runs.get(0).started();
  }

  public boolean mayBeCancelled() {
    return (cancel != null && cancel.mayTakeEffect()) || sent(Sent.Purpose.CANCEL).isPresent();
  }

  public boolean mayBeReplaced() {
    return sent(Sent.Purpose.REPLACE).isPresent();
  }

  /** Whether it had one record and one run, whose success was accepted, and nothing else. */
  public boolean plain() {
    return records.size() == 1
        && cancel == null
        && stored == null
        && runs.size() == 1
        && runs.get(0).done()
        && runs.get(0).started() >= plan.runAt();
  }

  /** Whether the task is known to be final, with no newer version still to run. */
  public boolean settled() {
    if (stored != null && !stored.open() && !stored.is(Stored.ABSENT)) {
      return true;
    }
    return (cancel != null && cancel.status() == 200)
        || runs.stream()
            .anyMatch(
                run -> run.done() && (!mayBeReplaced() || run.version() == Sent.Purpose.REPLACE));
  }
}
