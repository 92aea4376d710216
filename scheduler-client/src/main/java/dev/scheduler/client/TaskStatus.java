package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A task as the service knew it at the time of a call. */
public final class TaskStatus {
  private static final Set<String> FINAL = Set.of("succeeded", "dead", "cancelled", "expired");

  private final String json;
  private final JsonNode fields;

  TaskStatus(String json) {
    this.json = json;
    try {
      this.fields = Json.mapper(null).readTree(json);
    } catch (JsonProcessingException e) {
      throw new SchedulerException(0, "the reply is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  public String id() {
    return fields.path("id").asText();
  }

  public String tenant() {
    return fields.path("tenant").asText();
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
    return fields.path("state").asText();
  }

  /** Whether the task has ended, so that only a replace or a retry runs it again. */
  public boolean isFinal() {
    return FINAL.contains(state());
  }

  public int attempts() {
    return fields.path("attempts").asInt();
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
    return value(fields.get("result"), type);
  }

  /** What its handler last reported as its progress. */
  public <T> Optional<T> progress(Class<T> type) {
    return value(fields.get("progress"), type);
  }

  /** The value of a stored step. */
  public <T> Optional<T> step(String name, Class<T> type) {
    return value(fields.path("steps").get(name), type);
  }

  private static <T> Optional<T> value(@Nullable JsonNode given, Class<T> type) {
    return Optional.ofNullable(given)
        .filter(node -> !node.isNull())
        .map(node -> Json.mapper(null).convertValue(node, type));
  }

  /** The whole reply, with the payload, the history and every other field. */
  public String toJson() {
    return json;
  }

  private Optional<String> text(String field) {
    return Optional.ofNullable(fields.path(field).textValue());
  }

  @Override
  public String toString() {
    return "TaskStatus[" + tenant() + "/" + id() + " " + state() + "]";
  }
}
