package dev.scheduler.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.bench.workload.Figure;
import dev.scheduler.bench.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
  private final StringWriter out = new StringWriter();
  private final Report report = new Report(new PrintWriter(out), List.of("--seconds 3"));

  @Test
  void theTableGivesMediansAndTheirRatios() {
    add("scheduler", Workload.END_TO_END, 90_000);
    add("scheduler", Workload.END_TO_END, 30_000);
    add("scheduler", Workload.END_TO_END, 29_000);
    add("scheduler", Workload.LATENESS, 15);
    add("scheduler", Workload.LOADED, 21_000);
    add("db-scheduler", Workload.END_TO_END, 10_000);
    add("db-scheduler", Workload.LATENESS, 12);
    report.printSummary();
    assertThat(out.toString())
        .endsWith(
            """
        workload       scheduler  db-scheduler  ratio
        endToEnd        30,000/s      10,000/s  3.00x
        latenessP99Ms    15.0 ms       12.0 ms  1.25x
        loaded          21,000/s             -      -
        Outside the standard method: --seconds 3
        """);
    assertThat(report.failed()).isFalse();
  }

  @Test
  void jsonHoldsAFigureForEachWorkloadAndSide() throws IOException {
    add("scheduler", Workload.BACKLOG, 2.5);
    add("db-scheduler", Workload.BACKLOG, 1.25);
    assertThat(report.json())
        .isEqualToIgnoringWhitespace("{\"backlog\":{\"scheduler\":2.5,\"db-scheduler\":1.25}}");
  }

  @Test
  void aFaultOfOursFailsTheRunAndVoidsTheFigure() throws IOException {
    add("scheduler", Workload.IDLE, 1, "2 ran early");
    report.printSummary();
    assertThat(report.failed()).isTrue();
    assertThat(out.toString()).contains("*1.0%", "2 ran early");
    assertThat(report.json()).doesNotContain("scheduler");
  }

  @Test
  void aFaultOfAPeerIsShownBesideItsFigure() {
    add("jobrunr", Workload.LATENESS, 7, "2 ran early");
    report.printSummary();
    assertThat(report.failed()).isFalse();
    assertThat(out.toString()).contains("*7.0 ms", "2 ran early");
  }

  private void add(String side, Workload workload, double value, String... faults) {
    report.add(side, workload, new Figure(value, "", List.of(faults)));
  }
}
