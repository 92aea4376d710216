package dev.scheduler.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
 * runs its whole flow. {@link TestScheduler} does that for many tasks, and for the code that
 * submits them.
 */
public final class TestAttempt {
  private final Task task;
  final TestFlow flow = new TestFlow();
  final Map<String, String> signals = new LinkedHashMap<>();
  private final Map<String, Handler> handlers = new HashMap<>();
  private int number = 1;
  private @Nullable Instant deadline;
  private boolean cancelled;
  private @Nullable JsonCodec codec;

  private TestAttempt(Task task, @Nullable JsonCodec codec) {
    this.task = task;
    this.codec = codec;
  }

  /** The first attempt of this task. It is due now, unless the task has a {@code runAt}. */
  public static TestAttempt of(Task task) {
    return of(task, null);
  }

  static TestAttempt of(Task task, @Nullable JsonCodec codec) {
    return new TestAttempt(task, codec);
  }

  Task task() {
    return task;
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
    this.codec = JsonCodec.of(mapper);
    return this;
  }

  /** Has a step be stored already. */
  public TestAttempt step(String name, @Nullable Object value) {
    flow.steps.put(name, Json.text(value, codec));
    return this;
  }

  /** Has a signal be there for {@link #runToEnd}. */
  public TestAttempt signal(String name, @Nullable Object payload) {
    signals.putIfAbsent(name, Json.text(payload, codec));
    return this;
  }

  /** Adds a dependency that has succeeded with this result. */
  public TestAttempt dependency(String dependency, @Nullable Object result) {
    flow.inputs
        .computeIfAbsent("after", any -> new ArrayList<>())
        .add(
            "{\"id\":%s,\"state\":\"succeeded\",\"result\":%s}"
                .formatted(Json.quote(dependency), Json.text(result, codec)));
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
    return run(handler, Instant.now());
  }

  Result run(Handler handler, Instant now) {
    Attempt attempt = attempt(now);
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
    TestTasks tasks =
        new TestTasks(codec, type -> handlers.getOrDefault(type, handler), /* retries= */ false);
    TestTask own = tasks.start(this);
    tasks.runUntil(Instant.MAX, own::isFinal);
    if (!own.isFinal() && !own.children.isEmpty()) {
      throw new IllegalStateException("a child waits for a signal, with no time");
    }
    return requireNonNull(own.last);
  }

  private Attempt attempt(Instant now) {
    byte[] record = task.bytes();
    try (JsonParser parser = Json.FACTORY.createParser(record)) {
      parser.nextToken();
      Attempt attempt = Attempt.read(parser, record, codec, flow);
      attempt.resume(flow.steps, flow.inputs.keySet());
      attempt.place(number, now, deadline == null ? now.plus(Duration.ofHours(1)) : deadline);
      return attempt;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
