package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link Attempt} with which a handler remembers what it has done, and waits without
 * a slot. After a wait or a failure the handler runs again from its top, and each step that is
 * stored gives its value at once. So put whatever must not be repeated in a step, and give each
 * step and wait a name of its own.
 *
 * <pre>{@code
 * List<String> files = attempt.step("list", new TypeReference<>() {}, () -> bucket.list());
 * return attempt.map("count", "count-words", files, Long.class).results().reduce(0L, Long::sum);
 * }</pre>
 */
public abstract sealed class Steps permits Attempt {
  private static final int MOST_CHILDREN = 10_000;

  /** A request's limit, less room for the steps that may go with it. */
  private static final int WAIT_BYTES = (16 << 20) - (320 << 10);

  /** Work that gives no value. */
  @FunctionalInterface
  public interface Work {
    void run() throws Exception;
  }

  Steps() {}

  abstract Attempt attempt();

  /**
   * Does the work unless an earlier attempt has stored its value, and then stores that. The value
   * passes through JSON, so that every attempt sees the same.
   */
  public final <T> T step(String name, Class<T> type, Callable<? extends T> work) throws Exception {
    return stepOf(name, type, work);
  }

  /** A step whose value has a generic type, such as a list of records. */
  public final <T> T step(String name, TypeReference<T> type, Callable<? extends T> work)
      throws Exception {
    return stepOf(name, type.getType(), work);
  }

  /** A step that has no value. */
  public final void step(String name, Work work) throws Exception {
    if (log().reach(name) == null) {
      work.run();
      log().store(name, "null");
    }
  }

  /** Stores a value under a name, unless that has one already. */
  public final void store(String name, @Nullable Object value) {
    if (!steps().containsKey(name)) {
      log().store(name, Json.text(value, attempt().codec()));
    }
  }

  /** Shows how far the task is, as up to 1 KiB of JSON. It returns at once, and the latest wins. */
  public final void progress(Object value) {
    log().progress(Json.text(value, attempt().codec()));
  }

  /** Goes on so long after the first attempt that came here. */
  public final void sleep(String name, Duration length) {
    await(name, length, json -> {});
  }

  /** Goes on at a time. */
  public final void sleepUntil(String name, Instant time) {
    await(name, null, json -> json.writeStringField("until", time.toString()));
  }

  /** Waits for the signal of this name, which may have come already. The step has that name too. */
  public final Signal awaitSignal(String name) {
    return signal(name, null, List.of(name)).orElseThrow();
  }

  /** Waits for the first of some signals. It is empty if the time ran out. */
  public final Optional<Signal> awaitSignal(String step, Duration atMost, String... names) {
    return signal(step, atMost, names.length == 0 ? List.of(step) : List.of(names));
  }

  /** Makes a child of one type for each payload, and waits until all are final. */
  public final <T> Inputs<T> map(
      String name, String type, Iterable<?> payloads, Class<T> resultType) {
    return map(name, TaskType.of(type, Object.class, resultType), payloads);
  }

  /** The same for a declared type, whose defaults the children get. */
  public final <P, R> Inputs<R> map(
      String name, TaskType<P, R> type, Iterable<? extends P> payloads) {
    JsonCodec codec = attempt().codec();
    return gather(
        name,
        () ->
            StreamSupport.stream(payloads.spliterator(), false)
                .map(payload -> type.task(payload, codec))
                .iterator(),
        type.resultType(),
        null);
  }

  /** Runs one child, and gives its result. If that does not succeed, this task is dead. */
  public final <P, R> R call(String name, TaskType<P, R> type, P payload) {
    return map(name, type, Collections.singletonList(payload)).results().toList().get(0);
  }

  /**
   * Makes up to 10,000 children, and waits until all are final. They have this task's tenant, and
   * by default its pool, priority and trace. Those with no id get one that is the same in each
   * attempt.
   */
  public final <T> Inputs<T> children(
      String name, Iterable<Task.Builder> children, Class<T> resultType) {
    return children(name, children, resultType, null);
  }

  /** The same, for at most so long. Then the children that are open are cancelled. */
  public final <T> Inputs<T> children(
      String name,
      Iterable<Task.Builder> children,
      Class<T> resultType,
      @Nullable Duration atMost) {
    return gather(name, children, resultType, atMost);
  }

  private <T> Inputs<T> gather(
      String name, Iterable<Task.Builder> children, Type resultType, @Nullable Duration atMost) {
    Map<String, String> cause =
        await(
            name,
            atMost,
            json -> {
              json.writeArrayFieldStart("children");
              int count = 0;
              for (Task.Builder child : children) {
                if (++count > MOST_CHILDREN) {
                  throw new FatalException(
                      "step \""
                          + name
                          + "\" has more than 10,000 children; let some have children of their own");
                }
                child.writeChild(json);
              }
              json.writeEndArray();
            });
    return new Inputs<>(attempt(), name, resultType, cause);
  }

  /** How the tasks in this one's {@code after} have ended. */
  public final <T> Inputs<T> dependencies(Class<T> resultType) {
    return inputs("after", resultType);
  }

  /** The inputs of one of {@link Attempt#inputSteps}. */
  public final <T> Inputs<T> inputs(String step, Class<T> resultType) {
    return new Inputs<>(
        attempt(),
        step,
        resultType,
        Json.fields(step.equals("after") ? "{}" : steps().getOrDefault(step, "{}")));
  }

  /** The stored steps, each as JSON text. */
  public final Map<String, String> steps() {
    return log().steps();
  }

  /** Leaves the handler, with a {@code wait} as the worker protocol has it. */
  public final void suspend(String waitJson) {
    if (waitJson.getBytes(UTF_8).length > WAIT_BYTES) {
      throw new FatalException(
          "the wait's children take more than a request's 16 MiB; give them references in place of data");
    }
    // One broken value would spoil the whole request that carries it.
    Json.fields(waitJson);
    throw log().suspend(waitJson);
  }

  private <T> T stepOf(String name, Type type, Callable<? extends T> work) throws Exception {
    String stored = log().reach(name);
    String json = stored != null ? stored : Json.text(work.call(), attempt().codec());
    T value = Json.read(json, type, attempt().codec(), "the value of step " + name);
    if (stored == null) {
      log().store(name, json);
    }
    return value;
  }

  private Optional<Signal> signal(String step, @Nullable Duration atMost, List<String> names) {
    Map<String, String> cause =
        await(
            step,
            atMost,
            json -> {
              json.writeArrayFieldStart("signals");
              for (String name : names) {
                json.writeString(Forms.text("signal", name));
              }
              json.writeEndArray();
            });
    return Optional.ofNullable(Json.string(cause, "signal"))
        .map(name -> new Signal(name, cause.getOrDefault("payload", "null"), attempt().codec()));
  }

  /** Gives the cause of a wait's end, or leaves the handler if it is yet to begin. */
  private Map<String, String> await(String step, @Nullable Duration atMost, Json.Fields what) {
    String stored = log().reach(step);
    if (stored == null) {
      suspend(
          new String(
              Json.object(
                  json -> {
                    json.writeStringField("step", step);
                    Json.optional(
                        json,
                        "for",
                        atMost == null
                            ? null
                            : Forms.duration("for", atMost.isNegative() ? Duration.ZERO : atMost));
                    what.writeTo(json);
                  }),
              UTF_8));
    }
    Map<String, String> cause = Json.fields(requireNonNull(stored).startsWith("{") ? stored : "{}");
    if (!cause.containsKey("by")) {
      throw new FatalException("a step and a wait have the name \"" + step + "\"");
    }
    return cause;
  }

  private StepLog log() {
    return attempt().stepLog();
  }
}
