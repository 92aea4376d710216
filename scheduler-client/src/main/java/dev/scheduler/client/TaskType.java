package dev.scheduler.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Declares a type of task once: its name, what it takes and gives, and optionally its handler. A
 * worker runs it, a client submits it, and a flow makes children of it, all checked by the
 * compiler. Immutable: each option gives a new one.
 *
 * <pre>{@code
 * var greet = TaskType.of("greet", String.class, String.class, (attempt, name) -> "Hello, " + name);
 * Worker.builder(url).handle(greet).start();
 * String greeting = client.submit(greet, "Ada").result(Duration.ofSeconds(10));
 * }</pre>
 *
 * @param <P> the payload, or {@code Void} for none
 * @param <R> the result, or {@code Void} for none
 */
public final class TaskType<P extends @Nullable Object, R extends @Nullable Object> {
  /** A {@link Handler} that is given its payload. */
  @FunctionalInterface
  public interface Work<P extends @Nullable Object, R extends @Nullable Object> {
    R run(Attempt attempt, P payload) throws Exception;
  }

  private final String name;
  private final Type payloadType;
  private final Type resultType;
  private final @Nullable Work<P, R> work;
  private final @Nullable String pool;
  private final Consumer<Task.Builder> defaults;

  private TaskType(
      String name,
      Type payloadType,
      Type resultType,
      @Nullable Work<P, R> work,
      @Nullable String pool,
      Consumer<Task.Builder> defaults) {
    this.name = name;
    this.payloadType = payloadType;
    this.resultType = resultType;
    this.work = work;
    this.pool = pool;
    this.defaults = defaults;
  }

  /** A type with its handler. */
  public static <P, R> TaskType<P, R> of(
      String name, Class<P> payload, Class<R> result, Work<P, R> work) {
    return of(name, payload, result).handledBy(work);
  }

  /** A type that is handled elsewhere, perhaps in another language. */
  public static <P, R> TaskType<P, R> of(String name, Class<P> payload, Class<R> result) {
    return reflected(name, payload, result);
  }

  /** A type whose payload or result is generic, such as a list of records. */
  public static <P, R> TaskType<P, R> of(
      String name, TypeReference<P> payload, TypeReference<R> result) {
    return reflected(name, payload.getType(), result.getType());
  }

  /** For frameworks, which know the types only at run time. */
  public static <P, R> TaskType<P, R> reflected(String name, Type payload, Type result) {
    return new TaskType<>(Forms.text("type", name), payload, result, null, null, task -> {});
  }

  public TaskType<P, R> handledBy(Work<P, R> handler) {
    return new TaskType<>(name, payloadType, resultType, handler, pool, defaults);
  }

  /** The pool that its tasks go to, and that a worker which handles it serves. */
  public TaskType<P, R> pool(String poolName) {
    return new TaskType<>(
        name, payloadType, resultType, work, Forms.name("pool", poolName), defaults);
  }

  /** Sets fields of each of its tasks, as in {@code task -> task.maxAttempts(3)}. */
  public TaskType<P, R> defaults(Consumer<Task.Builder> more) {
    more.accept(Task.builder(name)); // A wrong value shows now, and not at the first submit.
    return new TaskType<>(name, payloadType, resultType, work, pool, defaults.andThen(more));
  }

  public String name() {
    return name;
  }

  /** If it names none, its tasks go to {@code default}, and as children to their parent's pool. */
  public Optional<String> pool() {
    return Optional.ofNullable(pool);
  }

  /** Begins a task of this type that has no payload. */
  public Task.Builder task() {
    Task.Builder task = Task.builder(name);
    if (pool != null) {
      task.pool(pool);
    }
    defaults.accept(task);
    return task;
  }

  /** Whether it was given a handler. */
  public boolean isHandled() {
    return work != null;
  }

  /** Begins a task of this type, whose payload the default codec writes. */
  public Task.Builder task(P payload) {
    return task(payload, null);
  }

  /**
   * Its handler, as a worker or a {@link TestAttempt} takes it.
   *
   * @throws IllegalStateException if it has none
   */
  public Handler handler() {
    Work<P, R> handler = work;
    if (handler == null) {
      throw new IllegalStateException("the type " + name + " is declared without a handler");
    }
    return attempt -> handler.run(attempt, payloadOf(attempt));
  }

  /** A payload that does not fit will not fit in the next attempt either. */
  private P payloadOf(Attempt attempt) {
    try {
      return attempt.payloadAs(payloadType);
    } catch (UncheckedIOException e) {
      throw new FatalException(String.valueOf(e.getMessage()), requireNonNull(e.getCause()));
    }
  }

  @Override
  public String toString() {
    return "TaskType[" + name + "]";
  }

  Task.Builder task(P payload, @Nullable JsonCodec codec) {
    return payload == null ? task() : task().payloadJson(Json.text(payload, codec));
  }

  Type payloadType() {
    return payloadType;
  }

  Type resultType() {
    return resultType;
  }
}
