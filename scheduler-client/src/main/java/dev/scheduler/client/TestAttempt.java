package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler in a unit test, with no service. The payload passes through JSON and exceptions
 * become outcomes, just as in a worker.
 *
 * <pre>{@code
 * Result result = TestAttempt.of(Task.builder("resize").payload(image).build()).run(handler);
 * assertEquals(Outcome.SUCCEEDED, result.outcome());
 * }</pre>
 *
 * <p>It keeps the task's steps from one run to the next, as the service does, and {@link #runToEnd}
 * runs a whole flow.
 */
public final class TestAttempt {
  private final byte[] record;
  private final String id;
  private final TestFlow flow = new TestFlow();
  private final Map<String, Handler> handlers = new HashMap<>();
  private int number = 1;
  private @Nullable Instant deadline;
  private boolean cancelled;
  private @Nullable ObjectMapper mapper;

  private TestAttempt(byte[] record, String id) {
    this.record = record;
    this.id = id;
  }

  /** The first attempt of this task. It is due now, unless the task has a {@code runAt}. */
  public static TestAttempt of(Task task) {
    return new TestAttempt(task.bytes(), task.id());
  }

  /** Makes it a later attempt. */
  public TestAttempt number(int number) {
    this.number = number;
    return this;
  }

  /** Sets what {@link Attempt#deadline} gives. The default is an hour from now. */
  public TestAttempt deadline(Instant deadline) {
    this.deadline = deadline;
    return this;
  }

  /** Has the handler find the attempt cancelled, and its thread interrupted. */
  public TestAttempt cancelled() {
    this.cancelled = true;
    return this;
  }

  /** Uses the mapper that your worker is given. */
  public TestAttempt mapper(ObjectMapper mapper) {
    this.mapper = mapper;
    return this;
  }

  /** Has a step be stored already. */
  public TestAttempt step(String name, @Nullable Object value) {
    flow.steps.put(name, Json.text(value, mapper));
    return this;
  }

  /** Has a signal be there for {@link #runToEnd}. */
  public TestAttempt signal(String name, @Nullable Object payload) {
    flow.signals.putIfAbsent(name, Json.text(payload, mapper));
    return this;
  }

  /** Adds a dependency that has succeeded with this result. */
  public TestAttempt dependency(String dependency, @Nullable Object result) {
    flow.addInput("after", dependency, true, Json.text(result, mapper), null);
    return this;
  }

  /** Has {@link #runToEnd} run the children of a type with this handler, and not the task's own. */
  public TestAttempt handle(String type, Handler handler) {
    handlers.put(type, handler);
    return this;
  }

  /** The steps that are stored so far, each as JSON text. */
  public Map<String, String> steps() {
    return new LinkedHashMap<>(flow.steps);
  }

  /** The latest progress, as JSON text. */
  public Optional<String> progress() {
    return Optional.ofNullable(flow.progress);
  }

  /** Runs the handler once on this thread, and gives what a worker would report. */
  public Result run(Handler handler) {
    Attempt attempt = attempt();
    if (cancelled) {
      attempt.markCancelled();
      Thread.currentThread().interrupt();
    }
    Result result = Result.of(handler, attempt);
    if (cancelled) {
      Thread.interrupted();
    }
    flow.report(attempt, result.news());
    return result;
  }

  /**
   * Runs the handler again after each wait. Sleeps and timeouts pass at once, and each child runs
   * to its end with one attempt. It stops at a failure, and at a wait that has no time and whose
   * signal has not been given.
   */
  public Result runToEnd(Handler handler) {
    Result result = run(handler);
    while (result.waitJson().isPresent()
        && flow.end(
            id, result.waitJson().get(), (child, childId) -> runChild(child, childId, handler))) {
      number = 1;
      result = run(handler);
    }
    return result;
  }

  private Result runChild(String json, String childId, Handler otherwise) {
    Map<String, String> fields = Json.fields(json);
    fields.put("id", Json.quote(childId));
    fields.put("tenant", Json.quote(attempt().tenant()));
    TestAttempt child = new TestAttempt(Json.object(out -> Json.writeValues(out, fields)), childId);
    child.mapper = mapper;
    child.handlers.putAll(handlers);
    return child.runToEnd(handlers.getOrDefault(Json.string(fields, "type"), otherwise));
  }

  private Attempt attempt() {
    try (JsonParser parser = Json.FACTORY.createParser(record)) {
      parser.nextToken();
      Attempt attempt = Attempt.read(parser, record, mapper, flow);
      attempt.resume(flow.steps, flow.inputs.keySet());
      Instant now = Instant.now();
      attempt.place(number, now, deadline == null ? now.plus(Duration.ofHours(1)) : deadline);
      return attempt;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
