package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.diagnosis.Finding;
import dev.scheduler.core.diagnosis.Flow;
import dev.scheduler.core.diagnosis.Measure;
import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Report;
import dev.scheduler.core.diagnosis.Sample;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.server.access.Need;
import dev.scheduler.server.oncall.Monitor;
import dev.scheduler.server.oncall.Pace;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** What all instances find wrong, and the figures beside it. */
record DiagnosisRoutes(Monitor monitor) {
  private static final int MOST_TENANTS = 1_000;

  List<Route> routes() {
    return List.of(
        Route.of(
            Need.OBSERVE,
            "GET",
            "/v1/diagnosis",
            exchange -> reports(2 * Pace.WINDOW_STEPS, this::writeDiagnosis)),
        Route.of(
            Need.OBSERVE,
            "GET",
            "/v1/overview",
            exchange -> reports(Pace.KEPT_STEPS, this::writeOverview)));
  }

  private interface Writer {
    void write(JsonGenerator json, List<Report> reports) throws IOException;
  }

  private CompletableFuture<Reply> reports(int samples, Writer writer) {
    return monitor
        .reports(samples)
        .thenApply(reports -> Reply.json(200, json -> writer.write(json, reports)));
  }

  private void writeDiagnosis(JsonGenerator json, List<Report> reports) throws IOException {
    Map<String, Finding> distinct = new LinkedHashMap<>();
    reports.forEach(
        report ->
            report.findings().forEach(finding -> distinct.putIfAbsent(finding.key(), finding)));
    Flow flow = Flow.of(samples(reports), Pace.WINDOW_STEPS, monitor.pace().stepMs());
    json.writeStringField("status", distinct.isEmpty() ? "ok" : "degraded");
    Reply.writeObjects(
        json,
        "findings",
        distinct.values().stream().sorted(Comparator.comparing(Finding::cause)).toList(),
        finding -> {
          json.writeStringField("cause", finding.cause().label());
          json.writeStringField("subject", finding.subject());
          json.writeStringField("evidence", finding.evidence());
          json.writeStringField("advice", finding.advice());
        });
    json.writeStringField("summary", flow.summary());
    json.writeStringField("source", flow.source());
    json.writeNumberField("startedPerSecond", flow.perSecond());
    json.writeNumberField("delayMs", flow.delayMs());
    json.writeNumberField("fetchDelayMs", flow.fetchDelayMs());
    json.writeNumberField("instances", reports.size());
  }

  private void writeOverview(JsonGenerator json, List<Report> reports) throws IOException {
    writeDiagnosis(json, reports);
    json.writeNumberField("stepMs", monitor.pace().stepMs());
    Reply.writeObjects(
        json,
        "samples",
        samples(reports),
        sample -> {
          json.writeStringField("at", Times.format(sample.atMs()));
          for (Measure count :
              List.of(
                  Measure.READ,
                  Measure.STARTED,
                  Measure.SUCCEEDED,
                  Measure.FAILED,
                  Measure.READY,
                  Measure.RUNNING)) {
            json.writeNumberField(count.name().toLowerCase(Locale.ROOT), sample.get(count));
          }
          json.writeNumberField("delayMs", sample.mean(Measure.DELAY_MS, Measure.STARTED));
          json.writeNumberField("fetchDelayMs", sample.mean(Measure.FETCH_MS, Measure.READ));
        });
    List<Punctuality> tenants =
        reports.stream()
            .flatMap(report -> report.punctuality().stream())
            .collect(
                Collectors.toMap(
                    one -> List.of(one.pool(), one.tenant()), one -> one, Punctuality::plus))
            .values()
            .stream()
            .sorted(
                Comparator.comparingLong((Punctuality one) -> one.onTime() - one.started())
                    .thenComparing(Punctuality::pool)
                    .thenComparing(Punctuality::tenant))
            .limit(MOST_TENANTS)
            .toList();
    Reply.writeObjects(
        json,
        "punctuality",
        tenants,
        one -> {
          json.writeStringField("pool", one.pool());
          json.writeStringField("tenant", one.tenant());
          json.writeNumberField("started", one.started());
          json.writeNumberField("onTime", one.onTime());
        });
  }

  /** The sums over all instances, oldest first. */
  private static List<Sample> samples(List<Report> reports) {
    return List.copyOf(
        reports.stream()
            .flatMap(report -> report.samples().stream())
            .collect(Collectors.toMap(Sample::atMs, sample -> sample, Sample::plus, TreeMap::new))
            .values());
  }
}
