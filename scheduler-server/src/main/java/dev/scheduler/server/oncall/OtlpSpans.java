package dev.scheduler.server.oncall;

import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.diagnosis.Stage;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.Task;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Exports each stage of a task as a span under the producer's, when it ends and if that trace is
 * sampled.
 */
public final class OtlpSpans implements Meters.Spans, AutoCloseable {
  private static final TextMapGetter<String> TRACEPARENT =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(String carrier) {
          return List.of("traceparent");
        }

        @Override
        public @Nullable String get(@Nullable String carrier, String key) {
          return key.equals("traceparent") ? carrier : null;
        }
      };

  private final SdkTracerProvider provider;
  private final Tracer tracer;

  /** Takes a collector's address for OTLP over HTTP. */
  public OtlpSpans(URI collector, Map<String, String> headers, String service, String instance) {
    boolean bare = collector.getPath().isEmpty() || collector.getPath().equals("/");
    OtlpHttpSpanExporter exporter =
        OtlpHttpSpanExporter.builder()
            .setEndpoint((bare ? collector.resolve("/v1/traces") : collector).toString())
            .setHeaders(() -> headers)
            .build();
    provider =
        SdkTracerProvider.builder()
            .setResource(
                Resource.getDefault().toBuilder()
                    .put("service.name", service)
                    .put("service.instance.id", instance)
                    .build())
            .addSpanProcessor(
                BatchSpanProcessor.builder(exporter)
                    .setScheduleDelay(Duration.ofSeconds(1))
                    .setMaxQueueSize(16_384)
                    .build())
            .build();
    tracer = provider.get("dev.scheduler");
  }

  @Override
  public void happened(int partition, Event event, Task task) {
    Context parent =
        W3CTraceContextPropagator.getInstance()
            .extract(Context.root(), task.spec().traceparent(), TRACEPARENT);
    if (!Span.fromContext(parent).getSpanContext().isSampled()) {
      return;
    }
    for (Stage stage : Stage.endedBy(event, task)) {
      Span span =
          tracer
              .spanBuilder(stage.name() + " " + task.spec().type())
              .setParent(parent)
              .setStartTimestamp(stage.fromMs(), TimeUnit.MILLISECONDS)
              .setAttribute("scheduler.task", task.key().id())
              .setAttribute("scheduler.tenant", task.key().tenant())
              .setAttribute("scheduler.pool", task.spec().pool())
              .setAttribute("scheduler.actor", "Partition-" + partition)
              .startSpan();
      Parent madeBy = task.flowOrNone().parent();
      if (madeBy != null) {
        span.setAttribute("scheduler.parent", madeBy.key().id());
      }
      if (stage.name().equals("running")) {
        span.setAttribute("scheduler.worker", stage.began().worker())
            .setAttribute("scheduler.attempt", stage.began().attempt());
        span.setAttribute("scheduler.outcome", event.label())
            .setStatus(event.failure() ? StatusCode.ERROR : StatusCode.UNSET);
      }
      span.end(stage.toMs(), TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void close() {
    provider.shutdown().join(2, TimeUnit.SECONDS);
  }
}
