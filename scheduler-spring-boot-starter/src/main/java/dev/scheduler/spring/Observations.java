package dev.scheduler.spring;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.Handler;
import dev.scheduler.client.SubmitFilter;
import dev.scheduler.client.Suspension;
import dev.scheduler.client.Task;
import dev.scheduler.client.TaskType;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Observes each attempt and each submit, which gives timers and spans. The trace travels in the
 * task, so an attempt's span is a child of the submit that made it.
 */
final class Observations implements SubmitFilter {
  private static final String TRACEPARENT = "traceparent";

  private final Supplier<ObservationRegistry> registry;

  Observations(Supplier<ObservationRegistry> registry) {
    this.registry = registry;
  }

  Handler around(TaskType<?, ?> type) {
    Handler handler = type.handler();
    return attempt -> {
      Observation observation =
          Observation.createNotStarted("scheduler.attempt", () -> received(attempt), registry.get())
              .contextualName(type.name())
              .lowCardinalityKeyValue("type", type.name())
              .lowCardinalityKeyValue("pool", type.pool().orElse("default"))
              .lowCardinalityKeyValue("outcome", "succeeded")
              .highCardinalityKeyValue("task", attempt.id())
              .highCardinalityKeyValue("tenant", attempt.tenant())
              .start();
      try (Observation.Scope inScope = observation.openScope()) {
        return handler.handle(attempt);
      } catch (Suspension waiting) {
        observation.lowCardinalityKeyValue("outcome", "suspended");
        throw waiting;
      } catch (Exception | Error e) {
        observation.lowCardinalityKeyValue("outcome", "failed").error(e);
        throw e;
      } finally {
        observation.stop();
      }
    };
  }

  @Override
  public void submit(List<Task> tasks, Consumer<List<Task>> next) {
    Map<String, String> headers = new HashMap<>();
    SenderContext<Map<String, String>> sent =
        new SenderContext<>((carrier, name, value) -> headers.put(name, value));
    sent.setCarrier(headers);
    Observation.createNotStarted("scheduler.submit", () -> sent, registry.get())
        .observe(
            () -> {
              String trace = headers.get(TRACEPARENT);
              next.accept(
                  trace == null ? tasks : tasks.stream().map(task -> task.inTrace(trace)).toList());
            });
  }

  private static ReceiverContext<Attempt> received(Attempt attempt) {
    ReceiverContext<Attempt> received =
        new ReceiverContext<>(
            (carrier, name) ->
                name.equals(TRACEPARENT) ? carrier.traceparent().orElse(null) : null);
    received.setCarrier(attempt);
    return received;
  }
}
