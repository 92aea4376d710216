package dev.scheduler.client;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one child or dependency has ended. */
public final class Input<T> {
  private final Map<String, String> fields;
  private final Type type;
  private final @Nullable JsonCodec codec;

  Input(String json, Type type, @Nullable JsonCodec codec) {
    this.fields = Json.fields(json);
    this.type = type;
    this.codec = codec;
  }

  public String id() {
    return requireNonNullElse(Json.string(fields, "id"), "");
  }

  /** A final state, unless the wait ended by its time. Empty if the task does not exist. */
  public String state() {
    return requireNonNullElse(Json.string(fields, "state"), "");
  }

  public boolean succeeded() {
    return state().equals("succeeded") && fields.containsKey("result");
  }

  /** What it returned, which is null if that was nothing. */
  public T result() {
    return Json.read(resultJson(), type, codec, "the result of task " + id());
  }

  /** What it returned, as JSON text. */
  public String resultJson() {
    return fields.getOrDefault("result", "null");
  }

  public Optional<String> error() {
    return Optional.ofNullable(Json.string(fields, "error"));
  }

  @Override
  public String toString() {
    return "Input[" + id() + " " + state() + "]";
  }
}
