package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task record, ready to send. It is immutable and always has an id, so sending it twice schedules
 * it once.
 *
 * <pre>{@code
 * Task task = Task.builder("send-email").payload(email).delay(Duration.ofMinutes(5)).build();
 * }</pre>
 */
public final class Task {
  static final int MAX_BYTES = 1_000_000;
  static final String DEFAULT_NAME = "default";
  private static final int TRACE_FIELD_BYTES = ",\"traceparent\":\"\"".length();

  private final String id;
  private final String tenant;
  private final @Nullable String orderingKey;
  private final byte[] json;
  private final boolean dueNow;

  private Task(
      String id, String tenant, @Nullable String orderingKey, byte[] json, boolean dueNow) {
    this.dueNow = dueNow;
    this.id = id;
    this.tenant = tenant;
    this.orderingKey = orderingKey;
    this.json = json;
  }

  /** Begins a task for the handler of this type. */
  public static Builder builder(String type) {
    Builder builder = new Builder();
    builder.fields.type = Forms.text("type", type);
    return builder;
  }

  /**
   * Begins a record that cancels a task, even one that has yet to arrive. Give it the task's tenant
   * and ordering key too, since they are part of its identity.
   */
  public static Builder cancel(String id) {
    Builder builder = new Builder().id(id);
    builder.fields.op = "cancel";
    return builder;
  }

  /**
   * Begins a record that cancels the open tasks of an ordering key. With an id, a repeat of it
   * changes nothing.
   */
  public static Builder cancelAll(String orderingKey) {
    Builder builder = new Builder().orderingKey(orderingKey);
    builder.fields.op = "cancel-all";
    return builder;
  }

  /**
   * Begins a signal for a task, even one that has yet to arrive. It may have a payload. Give it the
   * task's tenant and ordering key too.
   */
  public static Builder signal(String id, String name) {
    Builder builder = new Builder().id(id);
    builder.fields.op = "signal";
    builder.fields.signal = Forms.text("signal", name);
    return builder;
  }

  /**
   * Reads one record, in any form that the service takes but PagerDuty Scheduler's. One with no id
   * gets a random one.
   *
   * @throws IllegalArgumentException naming the field and the cause, if it is no valid record
   */
  public static Task fromJson(String json) {
    return RecordReader.read(json).build();
  }

  public String id() {
    return id;
  }

  public String tenant() {
    return tenant;
  }

  public Optional<String> orderingKey() {
    return Optional.ofNullable(orderingKey);
  }

  /** {@code schedule}, {@code replace}, {@code cancel}, {@code cancel-all} or {@code signal}. */
  public String op() {
    return text("op").orElse("schedule");
  }

  /** It is empty for a cancel and a signal. */
  public Optional<String> type() {
    return text("type");
  }

  public String pool() {
    return text("pool").orElse(DEFAULT_NAME);
  }

  /** The payload as the default codec reads it, which is null if there is none. */
  public <T> T payload(Class<T> type) {
    return Json.read(payloadJson(), type, null, "the payload");
  }

  public String payloadJson() {
    return Json.fields(toJson()).getOrDefault("payload", "null");
  }

  public Optional<Instant> runAt() {
    return text("runAt").map(Instant::parse);
  }

  public Optional<Duration> delay() {
    return duration("delay");
  }

  public int priority() {
    return text("priority").map(Integer::valueOf).orElse(0);
  }

  public Optional<Integer> maxAttempts() {
    return text("retry", "maxAttempts").map(Integer::valueOf);
  }

  public Optional<Duration> backoff() {
    return duration("retry", "backoff");
  }

  public Optional<Duration> maxBackoff() {
    return duration("retry", "maxBackoff");
  }

  public Optional<Duration> timeout() {
    return duration("timeout");
  }

  public Optional<Duration> expireAfter() {
    return duration("expireAfter");
  }

  public Optional<Long> revision() {
    return text("revision").map(Long::valueOf);
  }

  public Optional<String> traceparent() {
    return text("traceparent");
  }

  /** The name of the signal that this record is. */
  public Optional<String> signalName() {
    return text("signal");
  }

  /** The tasks that must succeed first. */
  public List<TaskRef> after() {
    return Json.items(text("after").orElse("[]")).stream()
        .map(other -> RecordReader.dependency(other).tenant(tenant))
        .toList();
  }

  /** Whether its end is published to the topic of outcomes. */
  public boolean notifies() {
    return text("notify").isPresent();
  }

  /**
   * The same task in a trace. A cancel, a signal, and a task that has a trace or no room for one
   * stay as they are.
   */
  public Task inTrace(String traceparent) {
    Map<String, String> fields = Json.fields(toJson());
    return !fields.containsKey("type")
            || fields.containsKey("traceparent")
            || json.length + traceparent.length() + TRACE_FIELD_BYTES > MAX_BYTES
        ? this
        : RecordReader.read(toJson()).traceparent(traceparent).build();
  }

  /**
   * A field is read from the record when it is asked for, so that a task in a queue stays small.
   */
  private Optional<String> text(String... path) {
    Optional<String> value = Optional.of(toJson());
    for (String field : path) {
      value = value.map(object -> Json.string(Json.fields(object), field));
    }
    return value;
  }

  private Optional<Duration> duration(String... path) {
    return text(path).map(text -> Forms.readDuration("duration", text));
  }

  /** Names exactly this task, to get, cancel or retry it. */
  public TaskRef ref() {
    return TaskRef.of(id).tenant(tenant).orderingKey(Objects.requireNonNullElse(orderingKey, ""));
  }

  /** The record as it is sent, for an outbox table or a producer of your own. */
  public String toJson() {
    return new String(json, UTF_8);
  }

  /** Whether it names no time, as a cancel does not either. */
  boolean dueNow() {
    return dueNow;
  }

  byte[] bytes() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Task task && Arrays.equals(json, task.json);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  /** Leaves the payload out, so that logs do not hold it. */
  @Override
  public String toString() {
    return "Task[" + tenant + "/" + id + "]";
  }

  /**
   * Sets a task's fields. A value that the service would refuse throws {@link
   * IllegalArgumentException}. A builder may be used again, by one thread at a time.
   */
  public static final class Builder {
    private static final int MOST_DEPENDENCIES = 1_000;
    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

    private final RecordFields fields = new RecordFields();

    private Builder() {}

    /** Unique within the tenant and ordering key. By default each task built gets a random one. */
    public Builder id(String id) {
      fields.id = Forms.text("id", id);
      return this;
    }

    /** The payload, as Jackson writes this object. A string becomes a JSON string. */
    public Builder payload(@Nullable Object value) {
      return payloadJson(Json.text(value, null));
    }

    /** The payload, as your own mapper writes this object. */
    public Builder payload(@Nullable Object value, ObjectMapper mapper) {
      return payload(value, JsonCodec.of(mapper));
    }

    /** The payload, as your own codec writes this object. */
    public Builder payload(@Nullable Object value, JsonCodec codec) {
      return payloadJson(Json.text(value, codec));
    }

    /** The payload as JSON text, which reaches the worker unchanged. */
    public Builder payloadJson(String json) {
      fields.payload = new RawJson(json).text();
      return this;
    }

    /** Whose task it is. The default is {@code default}. */
    public Builder tenant(String tenant) {
      fields.tenant = Forms.name("tenant", tenant);
      return this;
    }

    /** Which workers run it. The default is {@code default}. */
    public Builder pool(String pool) {
      fields.pool = Forms.name("pool", pool);
      return this;
    }

    /** When it falls due. A past time runs at once, and so does a task with no time or delay. */
    public Builder runAt(Instant runAt) {
      if (runAt.isBefore(EARLIEST) || runAt.isAfter(LATEST)) {
        throw new IllegalArgumentException("runAt must be within the years 1 to 9999");
      }
      fields.runAt = runAt.toString();
      return this;
    }

    /** How long after it is sent it falls due. */
    public Builder delay(Duration delay) {
      fields.delay = Forms.duration("delay", delay);
      return this;
    }

    /** Tasks of one tenant with the same key run one at a time, the earliest first. */
    public Builder orderingKey(String orderingKey) {
      fields.orderingKey = Forms.text("orderingKey", orderingKey);
      return this;
    }

    /** From -9 to 9, by default 0. Higher starts first within its tenant and pool. */
    public Builder priority(int priority) {
      if (priority < -9 || priority > 9) {
        throw new IllegalArgumentException("priority must be from -9 to 9");
      }
      fields.priority = priority;
      return this;
    }

    /** How many attempts may fail before the task is dead. The default is 10. */
    public Builder maxAttempts(int maxAttempts) {
      if (maxAttempts < 1) {
        throw new IllegalArgumentException("maxAttempts must be at least 1");
      }
      fields.maxAttempts = maxAttempts;
      return this;
    }

    /** The pause after the first failure, which then doubles. The default is 1 s. */
    public Builder backoff(Duration backoff) {
      fields.backoff = Forms.duration("backoff", backoff);
      return this;
    }

    /** The longest pause between attempts. The default is 1 h. */
    public Builder maxBackoff(Duration maxBackoff) {
      fields.maxBackoff = Forms.duration("maxBackoff", maxBackoff);
      return this;
    }

    /** The longest that one attempt may run. The default is 1 h. */
    public Builder timeout(Duration timeout) {
      fields.timeout = Forms.limit("timeout", timeout);
      return this;
    }

    /** No attempt starts later than this after the task fell due. By default it never expires. */
    public Builder expireAfter(Duration expireAfter) {
      fields.expireAfter = Forms.limit("expireAfter", expireAfter);
      return this;
    }

    /**
     * Makes the id mean this record, whatever it meant before. Give a {@link #revision} too, or a
     * record that is resent after its task has run schedules it again.
     */
    public Builder replace() {
      if (fields.type == null) {
        throw new IllegalStateException("a cancel or a signal cannot replace a task");
      }
      fields.op = "replace";
      return this;
    }

    /** A replacement counts only if its revision is above the task's. */
    public Builder revision(long revision) {
      if (revision < 0) {
        throw new IllegalArgumentException("revision must not be negative");
      }
      fields.revision = revision;
      return this;
    }

    /** The W3C trace context that the worker is given. */
    public Builder traceparent(String traceparent) {
      fields.traceparent = Forms.text("traceparent", traceparent);
      return this;
    }

    /** Waits until these tasks of its tenant, which have no ordering key, have succeeded. */
    public Builder after(String... ids) {
      Stream.of(ids).forEach(other -> addDependency(other, null));
      return this;
    }

    /** Waits until these tasks of its tenant have succeeded. */
    public Builder after(Task... tasks) {
      Stream.of(tasks).forEach(task -> after(task.ref()));
      return this;
    }

    /**
     * Waits until this task of its tenant has succeeded. If no ordering key is named, it has none.
     */
    public Builder after(TaskRef task) {
      addDependency(task.id(), task.key());
      return this;
    }

    /** Whether its end is published to the topic of outcomes. By default it is not. */
    public Builder notify(boolean notifies) {
      fields.notifies = notifies;
      return this;
    }

    /** Makes the task. */
    public Task build() {
      if (fields.runAt != null && fields.delay != null) {
        throw new IllegalArgumentException("give runAt or delay, not both");
      }
      if ("replace".equals(fields.op) && fields.id == null) {
        throw new IllegalArgumentException("replace needs the id of the task to replace");
      }
      String taskId = fields.id == null ? UUID.randomUUID().toString() : fields.id;
      if (fields.after.contains(Map.entry(taskId, requireNonNullElse(fields.orderingKey, "")))) {
        throw new IllegalArgumentException("after names the task itself");
      }
      byte[] record = Json.object(json -> fields.write(json, taskId));
      if (record.length > MAX_BYTES) {
        throw new IllegalArgumentException(
            "the record has " + record.length + " bytes, and the limit is " + MAX_BYTES);
      }
      return new Task(
          taskId,
          Objects.requireNonNullElse(fields.tenant, DEFAULT_NAME),
          fields.orderingKey,
          record,
          fields.runAt == null && fields.delay == null);
    }

    /** The record as a schedule's task. */
    String template() {
      if (fields.id != null || fields.runAt != null || fields.delay != null) {
        throw new IllegalArgumentException(
            "a schedule's task has no id, runAt or delay: each run gets its own");
      }
      return new String(Json.object(json -> fields.write(json, null)), UTF_8);
    }

    /** Writes the record as a child, which the service gives an id unless it has one. */
    void writeChild(JsonGenerator json) throws IOException {
      json.writeStartObject();
      fields.write(json, fields.id);
      json.writeEndObject();
    }

    private void addDependency(String other, @Nullable String key) {
      if (fields.after.size() == MOST_DEPENDENCIES) {
        throw new IllegalArgumentException("a task may have 1,000 dependencies at most");
      }
      fields.after.add(Map.entry(Forms.text("after", other), requireNonNullElse(key, "")));
    }

    String tenantOrDefault() {
      return Objects.requireNonNullElse(fields.tenant, DEFAULT_NAME);
    }
  }
}
