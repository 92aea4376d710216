package dev.scheduler.bench.chaos.check;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.Cut;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.history.TaskHistory;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Writes out a violation with its tasks' records, runs and stored state, and the faults nearby. */
public final class Evidence {
  /** The instances' logs use the same zone. */
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

  private static final long NEARBY = 60 * SECOND;

  private final History history;
  private final List<String> lines = new ArrayList<>();

  private Evidence(History history) {
    this.history = history;
  }

  public static String of(Violation violation, History history) {
    Evidence evidence = new Evidence(history);
    evidence.lines.add(violation.toString());
    violation.tasks().forEach(evidence::task);
    evidence.faults(violation);
    return String.join("\n", evidence.lines);
  }

  public static String time(long micros) {
    return micros == History.NEVER ? "never" : CLOCK.format(Instant.ofEpochMilli(micros / 1_000));
  }

  private void task(TaskHistory task) {
    Plan plan = task.plan();
    lines.add(
        "  %s: type %s, pool %s, %s, partition %d, due %s"
            .formatted(
                plan.id(),
                plan.type(),
                plan.pool(),
                plan.ordered() ? "key " + plan.key() : "no key",
                plan.home(),
                plan.runAt() == Plan.AT_ONCE ? "at once" : time(plan.runAt())));
    task.records().forEach(sent -> sent(task, sent));
    Cancel cancel = task.cancel();
    if (cancel != null) {
      lines.add(
          "    cancel %s%s, answered %s with %d"
              .formatted(
                  time(cancel.asked()),
                  cancel.stale() ? " with stale=true" : "",
                  time(cancel.answered()),
                  cancel.status()));
    }
    task.runs().forEach(this::run);
    if (task.stored() == null) {
      lines.add("    stored: not read");
    } else {
      stored(task.stored());
    }
  }

  private void sent(TaskHistory task, Sent sent) {
    lines.add(
        "    record %s %s, route %s, partition %d%s, acknowledged %s"
            .formatted(
                time(sent.sent()),
                word(sent.purpose()),
                word(sent.route()),
                sent.partition(),
                sent.offset() < 0 ? "" : " offset " + sent.offset(),
                time(sent.acknowledged())));
    for (Cut cut : history.cuts) {
      if (cut.took(task.id(), sent.purpose())) {
        lines.add("      cut from partition %d at %s".formatted(cut.partition(), time(cut.at())));
      }
    }
  }

  private void run(Run run) {
    lines.add(
        "    run    %s %s, attempt %d of the %s: %s %s, %s %s"
            .formatted(
                time(run.started()),
                run.name(),
                run.attempt(),
                word(run.version()),
                word(run.outcome()),
                run.ended() == History.NEVER ? "" : time(run.ended()),
                word(run.answer()),
                run.answered() == History.NEVER ? "" : time(run.answered())));
  }

  private void stored(Stored stored) {
    String details =
        stored.is(Stored.ABSENT)
            ? ""
            : ", payload %s, result %s, due %s"
                .formatted(stored.payload(), stored.result(), time(stored.dueAt()));
    lines.add("    stored %s %s%s".formatted(time(stored.asked()), stored.state(), details));
    for (Stored.Entry entry : stored.history()) {
      lines.add(
          "      %s %s by %s%s %s"
              .formatted(
                  time(entry.at()),
                  entry.event(),
                  entry.instance(),
                  entry.attempt() == 0
                      ? ""
                      : ", attempt " + entry.attempt() + " on " + entry.worker(),
                  entry.detail())
              .stripTrailing());
    }
  }

  /** Lists the faults near anything that happened to the tasks, and the last one before that. */
  private void faults(Violation violation) {
    List<Long> moments = new ArrayList<>();
    for (TaskHistory task : violation.tasks()) {
      task.records().forEach(sent -> moments.add(sent.sent()));
      task.runs().forEach(run -> moments.addAll(List.of(run.started(), run.ended())));
    }
    moments.removeIf(moment -> moment == History.NEVER);
    long first = moments.stream().min(Long::compare).orElse(violation.at());
    Strike lastBefore =
        history.strikes.stream()
            .filter(strike -> strike.from() < first)
            .reduce((one, next) -> next)
            .orElse(null);
    List<Strike> near =
        history.strikes.stream()
            .filter(
                strike ->
                    strike.equals(lastBefore)
                        || moments.stream()
                            .anyMatch(at -> strike.overlaps(at - NEARBY, at + NEARBY / 2)))
            .toList();
    lines.add(near.isEmpty() ? "  no fault nearby" : "  faults nearby:");
    for (Strike strike : near) {
      lines.add(
          "    %s to %s %s at %s"
              .formatted(time(strike.from()), time(strike.to()), strike.fault(), strike.subject()));
    }
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
