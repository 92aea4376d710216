package dev.scheduler.client;

import dev.scheduler.client.transport.Request;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Names a task to get, cancel or retry. Immutable: each method gives a new one. */
public final class TaskRef {
  private final String id;
  private final String tenant;
  private final @Nullable String orderingKey;

  private TaskRef(String id, String tenant, @Nullable String orderingKey) {
    this.id = id;
    this.tenant = tenant;
    this.orderingKey = orderingKey;
  }

  /** The task with this id in the tenant {@code default}, whatever its ordering key. */
  public static TaskRef of(String id) {
    return new TaskRef(Forms.text("id", id), Task.DEFAULT_NAME, null);
  }

  /** Looks in another tenant, or with {@code *} in all. */
  public TaskRef tenant(String tenant) {
    return new TaskRef(id, tenant, orderingKey);
  }

  /** Picks among tasks that share the id. An empty key picks the one that has none. */
  public TaskRef orderingKey(String orderingKey) {
    return new TaskRef(id, tenant, orderingKey);
  }

  public String id() {
    return id;
  }

  String tenantName() {
    return tenant;
  }

  @Nullable String key() {
    return orderingKey;
  }

  Task.Builder signal(String name) {
    Task.Builder signal = Task.signal(id, name).tenant(tenant);
    return orderingKey == null || orderingKey.isEmpty() ? signal : signal.orderingKey(orderingKey);
  }

  String target(String suffix) {
    return target(suffix, Map.of());
  }

  String target(String suffix, Map<String, String> more) {
    Map<String, String> parameters = new LinkedHashMap<>(more);
    parameters.put("tenant", tenant);
    if (orderingKey != null) {
      parameters.put("orderingKey", orderingKey);
    }
    return "/v1/tasks/" + Request.segment(id) + suffix + Request.query(parameters);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TaskRef ref
        && id.equals(ref.id)
        && tenant.equals(ref.tenant)
        && Objects.equals(orderingKey, ref.orderingKey);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, tenant, orderingKey);
  }

  @Override
  public String toString() {
    return "TaskRef[" + tenant + "/" + id + "]";
  }
}
