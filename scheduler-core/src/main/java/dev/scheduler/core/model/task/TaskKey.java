package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.Comparator;

/**
 * A task's identity. Keys sort by id first, as they are stored.
 *
 * @param orderingKey empty for none
 */
public record TaskKey(String tenant, String orderingKey, String id) implements Comparable<TaskKey> {
  /** Starts the id of a schedule's timer. No task's id can, since it is a control character. */
  public static final String TIMER_MARK = "\1";

  private static final Comparator<TaskKey> ORDER =
      Comparator.comparing(TaskKey::id)
          .thenComparing(TaskKey::tenant)
          .thenComparing(TaskKey::orderingKey);

  public static TaskKey read(ByteReader in) {
    String id = in.text();
    String tenant = in.text();
    return new TaskKey(tenant, in.text(), id);
  }

  public ByteWriter write(ByteWriter out) {
    return out.text(id).text(tenant).text(orderingKey);
  }

  /** Whether it names no task, but the timer as which a schedule is stored. */
  public boolean timer() {
    return id.startsWith(TIMER_MARK);
  }

  /** Whether it names no task, but a timer or one of the {@link Notes}. */
  public boolean hidden() {
    return !id.isEmpty() && id.charAt(0) < ' ';
  }

  public boolean ordered() {
    return !orderingKey.isEmpty();
  }

  /** The text whose hash picks the task's home partition. */
  public String routingKey() {
    return ordered() ? orderingKey : id;
  }

  @Override
  public int compareTo(TaskKey other) {
    return ORDER.compare(this, other);
  }

  /** About how many bytes it takes as a part of another value. */
  public int contentBytes() {
    return 64 + id.length() + orderingKey.length();
  }
}
