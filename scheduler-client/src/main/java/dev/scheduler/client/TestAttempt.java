package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler in a unit test, with no service. The payload passes through JSON and exceptions
 * become outcomes, just as in a worker.
 *
 * <pre>{@code
 * Result result = TestAttempt.of(Task.builder("resize").payload(image).build()).run(handler);
 * assertEquals(Outcome.SUCCEEDED, result.outcome());
 * }</pre>
 */
public final class TestAttempt {
  private final Task task;
  private int number = 1;
  private @Nullable Instant deadline;
  private boolean cancelled;
  private @Nullable ObjectMapper mapper;

  private TestAttempt(Task task) {
    this.task = task;
  }

  /** The first attempt of this task. It is due now, unless the task has a {@code runAt}. */
  public static TestAttempt of(Task task) {
    return new TestAttempt(task);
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

  /** Runs the handler on this thread, and gives what a worker would report. */
  public Result run(Handler handler) {
    Attempt attempt = attempt();
    if (!cancelled) {
      return Result.of(handler, attempt);
    }
    attempt.markCancelled();
    Thread.currentThread().interrupt();
    Result result = Result.of(handler, attempt);
    Thread.interrupted();
    return result;
  }

  private Attempt attempt() {
    try (JsonParser parser = Json.FACTORY.createParser(task.bytes())) {
      parser.nextToken();
      Attempt attempt = Attempt.read(parser, task.bytes(), mapper);
      Instant now = Instant.now();
      attempt.place(number, now, deadline == null ? now.plus(Duration.ofHours(1)) : deadline);
      return attempt;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
