package dev.scheduler.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * Selects tasks to list, cancel or retry. Immutable: each condition gives a new one.
 *
 * <pre>{@code
 * TaskFilter.all().tenant("acme").state("dead")
 * }</pre>
 */
public final class TaskFilter {
  private final Map<String, String> conditions;

  private TaskFilter(Map<String, String> conditions) {
    this.conditions = conditions;
  }

  /** Every task of every tenant that the token may see. */
  public static TaskFilter all() {
    return new TaskFilter(Map.of());
  }

  /** In any of these {@linkplain TaskStatus#state states}. */
  public TaskFilter state(String... states) {
    return with("state", Forms.text("state", String.join(",", states)));
  }

  public TaskFilter tenant(String tenant) {
    return with("tenant", Forms.name("tenant", tenant));
  }

  public TaskFilter pool(String pool) {
    return with("pool", Forms.name("pool", pool));
  }

  public TaskFilter type(String type) {
    return with("type", Forms.text("type", type));
  }

  public TaskFilter orderingKey(String key) {
    return with("orderingKey", Forms.text("orderingKey", key));
  }

  /** Due for at least so long, and not started. */
  public TaskFilter lateBy(Duration late) {
    return with("lateBy", Forms.duration("lateBy", late));
  }

  /** Whose last error has this signature. */
  public TaskFilter signature(String signature) {
    return with("signature", Forms.text("signature", signature));
  }

  /** Open tasks that are due, and final ones that ended, at this time or later. */
  public TaskFilter from(Instant time) {
    return with("from", time.toString());
  }

  /** The same, before this time. */
  public TaskFilter to(Instant time) {
    return with("to", time.toString());
  }

  /** Due at this time or later, in any state. */
  public TaskFilter dueFrom(Instant time) {
    return with("dueFrom", time.toString());
  }

  /** Due before this time, in any state. */
  public TaskFilter dueTo(Instant time) {
    return with("dueTo", time.toString());
  }

  @Override
  public String toString() {
    return "TaskFilter" + conditions;
  }

  Map<String, String> conditions() {
    return conditions;
  }

  private TaskFilter with(String name, String value) {
    Map<String, String> more = new TreeMap<>(conditions);
    more.put(name, value);
    return new TaskFilter(more);
  }
}
