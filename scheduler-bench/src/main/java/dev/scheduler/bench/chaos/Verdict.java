package dev.scheduler.bench.chaos;

import dev.scheduler.bench.chaos.check.Checker;
import dev.scheduler.bench.chaos.check.Evidence;
import dev.scheduler.bench.chaos.check.Violation;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Rejection;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.TaskHistory;
import dev.scheduler.bench.chaos.plant.Plant;
import dev.scheduler.bench.process.BenchException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The outcome of a finished run: what was exercised, and which guarantees broke. */
final class Verdict {
  private static final int SHOWN_OF_EACH = 3;
  private static final int WRITTEN_OF_EACH = 1_000;

  private final History history;
  private final Map<String, List<Violation>> violations;

  Verdict(History history) {
    this.history = history;
    violations =
        Checker.checkFinished(history).stream()
            .collect(
                Collectors.groupingBy(Violation::guarantee, TreeMap::new, Collectors.toList()));
  }

  boolean clean() {
    return violations.isEmpty();
  }

  boolean caught(Plant plant) {
    return plant.breaks().stream().anyMatch(violations::containsKey);
  }

  void print(PrintWriter out) {
    evidence(SHOWN_OF_EACH).forEach(text -> out.println("\n" + text));
    out.println();
    Stream<Sent> records = history.tasks().stream().flatMap(task -> task.records().stream());
    out.println(
        "Records: "
            + count(
                records,
                sent -> (sent.purpose() + " by " + sent.route()).toLowerCase(Locale.ROOT)));
    Stream<Run> runs = history.tasks().stream().flatMap(task -> task.runs().stream());
    out.println(
        "Runs: "
            + count(
                runs, run -> (run.outcome() + " and " + run.answer()).toLowerCase(Locale.ROOT)));
    Stream<Integer> cancels =
        history.tasks().stream()
            .flatMap(task -> Stream.ofNullable(task.cancel()).map(cancel -> cancel.status()));
    out.println(
        "Cancels: " + count(cancels, status -> status == 0 ? "unanswered" : "answered " + status));
    out.println("Stored: " + count(history.tasks().stream(), Verdict::state));
    if (!history.cuts.isEmpty()) {
      out.printf(
          Locale.ROOT,
          "Kafka's tail: %,d records cut, %,d rejections that say records-lost%n",
          history.cuts.stream().mapToInt(cut -> cut.records().size()).sum(),
          history.rejections.stream().filter(Rejection::reportsLoss).count());
    }
    List<Violation> all = violations.values().stream().flatMap(List::stream).toList();
    out.printf(
        Locale.ROOT,
        "%,d faults, %,d tasks: %,d violations%s%n",
        history.strikes.size(),
        history.tasks().size(),
        all.size(),
        all.isEmpty()
            ? ""
            : " (" + count(all.stream(), violation -> "of " + violation.guarantee()) + ")");
  }

  void write(Path file, PrintWriter out) {
    try {
      Files.write(file, evidence(WRITTEN_OF_EACH).toList());
    } catch (IOException e) {
      throw new BenchException("cannot write " + file, e);
    }
    out.printf(Locale.ROOT, "The first %,d of each guarantee are in %s%n", WRITTEN_OF_EACH, file);
  }

  private Stream<String> evidence(int ofEach) {
    return violations.values().stream()
        .flatMap(all -> all.stream().limit(ofEach))
        .map(violation -> Evidence.of(violation, history));
  }

  private static String state(TaskHistory task) {
    Stored stored = task.stored();
    return stored == null ? "not read" : stored.state();
  }

  private static <T> String count(Stream<T> things, Function<T, String> kind) {
    return things
        .collect(Collectors.groupingBy(kind, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(each -> String.format(Locale.ROOT, "%,d %s", each.getValue(), each.getKey()))
        .collect(Collectors.joining(", "));
  }
}
