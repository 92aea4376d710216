package dev.scheduler.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.workload.Figure;
import dev.scheduler.bench.workload.Waiting;
import dev.scheduler.bench.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The figures of a run. Each is printed as it comes, and their medians as a table at the end. */
final class Report {

  private static final String WAITING_COLUMNS = "%-8s %12s %10s %9s %14s %8s %13s%n";

  private final PrintWriter out;
  private final List<String> departures;
  private final Map<Workload, Map<String, Figure>> figures = new EnumMap<>(Workload.class);
  private final Map<List<Object>, List<Figure>> rounds = new HashMap<>();
  private final List<Waiting.Row> waiting = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  /** Takes the ways in which the run is outside the standard method. */
  Report(PrintWriter out, List<String> departures) {
    this.out = out;
    this.departures = departures;
  }

  void progress(String line) {
    out.println(line);
  }

  void add(String side, Workload workload, Figure figure) {
    List<Figure> all = rounds.computeIfAbsent(List.of(side, workload), any -> new ArrayList<>());
    all.add(figure);
    figures.computeIfAbsent(workload, any -> new LinkedHashMap<>()).put(side, Figure.median(all));
    out.printf("  %s %s: %s%n", workload, workload.unit().print(figure.value()), figure.detail());
    verified(side, workload.toString(), figure.faults());
  }

  void add(Waiting.Row row) {
    if (waiting.isEmpty()) {
      out.printf(
          WAITING_COLUMNS,
          "kind",
          "waiting",
          "intake",
          "heap",
          "worst lateness",
          "ready",
          "first task");
    }
    waiting.add(row);
    out.printf(
        WAITING_COLUMNS,
        row.kind(),
        String.format(Locale.ROOT, "%,d", row.tasks()),
        Workload.Unit.RATE.print(row.intakePerSecond()),
        String.format(Locale.ROOT, "%.0f MiB", row.heapMiB()),
        Workload.Unit.LATENESS.print(row.worstLatenessMs()),
        String.format(Locale.ROOT, "%.1f s", row.readySeconds()),
        String.format(Locale.ROOT, "%.1f s", row.firstTaskSeconds()));
  }

  /** A fault of ours fails the run. A peer's is only shown: some run tasks early by design. */
  void verified(String side, String step, List<String> faults) {
    if (faults.isEmpty()) {
      return;
    }
    if (side.equals(OurSide.NAME)) {
      fail(side + ", " + step, String.join("; ", faults));
    } else {
      out.printf("  * %s: %s%n", step, String.join("; ", faults));
    }
  }

  void fail(String where, String why) {
    failures.add(where + ": " + why.lines().findFirst().orElse(""));
    out.printf("  FAILED %s: %s%n", where, why);
  }

  boolean failed() {
    return !failures.isEmpty();
  }

  void printSummary() {
    if (!figures.isEmpty()) {
      out.println();
      printAligned(table());
    }
    if (figures.values().stream()
        .flatMap(row -> row.values().stream())
        .anyMatch(figure -> !figure.faults().isEmpty())) {
      out.println("* Did not pass verification; see above.");
    }
    if (!departures.isEmpty()) {
      out.println("Outside the standard method: " + String.join(", ", departures));
    }
    failures.forEach(failure -> out.println("FAILED " + failure));
  }

  /** Leaves out a figure of ours that did not pass verification. */
  String json() throws IOException {
    Map<String, Object> all = new LinkedHashMap<>();
    figures.forEach(
        (workload, row) -> {
          Map<String, Double> values = new LinkedHashMap<>();
          row.forEach(
              (side, figure) -> {
                if (figure.faults().isEmpty() || !side.equals(OurSide.NAME)) {
                  values.put(side, Math.round(figure.value() * 100) / 100.0);
                }
              });
          all.put(workload.toString(), values);
        });
    if (!waiting.isEmpty()) {
      all.put(Workload.WAITING.toString(), Map.of(OurSide.NAME, waiting));
    }
    return new ObjectMapper()
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .writerWithDefaultPrettyPrinter()
            .writeValueAsString(all)
        + "\n";
  }

  private List<List<String>> table() {
    List<String> peers =
        figures.values().stream()
            .flatMap(row -> row.keySet().stream())
            .filter(side -> !side.equals(OurSide.NAME))
            .distinct()
            .toList();
    List<String> header = new ArrayList<>(List.of("workload", OurSide.NAME));
    peers.forEach(peer -> header.addAll(List.of(peer, "ratio")));

    List<List<String>> table = new ArrayList<>(List.of(header));
    for (Workload workload : figures.keySet()) {
      Optional<Double> ours =
          figure(workload, OurSide.NAME)
              .filter(figure -> figure.faults().isEmpty())
              .map(Figure::value);
      List<String> row =
          new ArrayList<>(List.of(workload.toString(), cell(workload, OurSide.NAME)));
      for (String peer : peers) {
        row.add(cell(workload, peer));
        row.add(
            value(workload, peer)
                .filter(theirs -> theirs > 0)
                .flatMap(
                    theirs -> ours.map(own -> String.format(Locale.ROOT, "%.2fx", own / theirs)))
                .orElse("-"));
      }
      table.add(row);
    }
    return table;
  }

  private Optional<Figure> figure(Workload workload, String side) {
    return Optional.ofNullable(figures.getOrDefault(workload, Map.of()).get(side));
  }

  private Optional<Double> value(Workload workload, String side) {
    return figure(workload, side).map(Figure::value);
  }

  private String cell(Workload workload, String side) {
    return figure(workload, side)
        .map(
            figure ->
                (figure.faults().isEmpty() ? "" : "*") + workload.unit().print(figure.value()))
        .orElse("-");
  }

  private void printAligned(List<List<String>> table) {

    for (List<String> row : table) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        int column = i;
        int width = table.stream().mapToInt(cells -> cells.get(column).length()).max().orElse(0);
        String padding = " ".repeat(width - row.get(i).length());
        line.append(i == 0 ? row.get(i) + padding : padding + row.get(i)).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
