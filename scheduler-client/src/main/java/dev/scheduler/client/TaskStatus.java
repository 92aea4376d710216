package dev.scheduler.client;

import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A task as the service knew it at the time of a call. */
public final class TaskStatus {
  private static final Set<String> FINAL = Set.of("succeeded", "dead", "cancelled", "expired");

  private final String json;
  private final Map<String, String> fields;
  private final @Nullable JsonCodec codec;

  TaskStatus(String json, @Nullable JsonCodec codec) {
    this.json = json;
    this.fields = Service.fields(json);
    this.codec = codec;
  }

  public String id() {
    return text("id").orElse("");
  }

  public String tenant() {
    return text("tenant").orElse("");
  }

  /** It is empty for a task that was cancelled before it arrived. */
  public Optional<String> type() {
    return text("type");
  }

  public Optional<String> pool() {
    return text("pool");
  }

  /** Names exactly this task. */
  public TaskRef ref() {
    return TaskRef.of(id()).tenant(tenant()).orderingKey(orderingKey().orElse(""));
  }

  public Optional<String> orderingKey() {
    return text("orderingKey");
  }

  /**
   * One of {@code scheduled}, {@code ready}, {@code running}, {@code retrying}, {@code suspended},
   * {@code succeeded}, {@code dead}, {@code cancelled} and {@code expired}. Later releases may add
   * more.
   */
  public String state() {
    return text("state").orElse("");
  }

  /** Whether the task has ended, so that only a replace or a retry runs it again. */
  public boolean isFinal() {
    return FINAL.contains(state());
  }

  public int attempts() {
    return text("attempts").map(Integer::valueOf).orElse(0);
  }

  /** When it falls or fell due. A task that was cancelled before it arrived may have no time. */
  public Optional<Instant> runAt() {
    return text("runAt").map(Instant::parse);
  }

  /** The last failure's text. */
  public Optional<String> error() {
    return text("error");
  }

  /**
   * What the handler returned.
   *
   * @throws IllegalArgumentException if it does not fit the type
   */
  public <T> Optional<T> result(Class<T> type) {
    return value(fields, "result", type);
  }

  /** What the handler of this type returned. */
  public <R> Optional<R> resultOf(TaskType<?, R> type) {
    return value(fields, "result", type.resultType());
  }

  /** Its payload. A list of tasks has none. */
  public <T> Optional<T> payload(Class<T> type) {
    return value(fields, "payload", type);
  }

  /** What its handler last reported as its progress. */
  public <T> Optional<T> progress(Class<T> type) {
    return value(fields, "progress", type);
  }

  /** The value of a stored step. */
  public <T> Optional<T> step(String name, Class<T> type) {
    return value(Json.fields(text("steps").orElse("{}")), name, type);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The caller names the type.
  <T> T read(String field, Type type) {
    return read(fields, field, type);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals")
  private <T> T read(Map<String, String> values, String name, Type type) {
    try {
      return Json.read(values.getOrDefault(name, "null"), type, codec, name + " of task " + id());
    } catch (UncheckedIOException e) {
      throw new IllegalArgumentException(e.getMessage(), e.getCause());
    }
  }

  private <T> Optional<T> value(Map<String, String> values, String name, Type type) {
    return values.getOrDefault(name, "null").equals("null")
        ? Optional.empty()
        : Optional.ofNullable(read(values, name, type));
  }

  /** The whole reply, with the payload, the history and every other field. */
  public String toJson() {
    return json;
  }

  private Optional<String> text(String field) {
    return Optional.ofNullable(Json.string(fields, field));
  }

  @Override
  public String toString() {
    return "TaskStatus[" + tenant() + "/" + id() + " " + state() + "]";
  }
}
