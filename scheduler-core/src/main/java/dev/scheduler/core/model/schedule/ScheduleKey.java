package dev.scheduler.core.model.schedule;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A schedule's identity. Keys sort as their bytes do, by tenant and then by id. */
public record ScheduleKey(String tenant, String id) implements Comparable<ScheduleKey> {
  /** Leaves room in a task's id for {@code @} and a time. */
  public static final int LONGEST_ID = 231;

  /** The detail of the first entry in a run's history. */
  public static final String BY_SCHEDULE = "by its schedule";

  /** The time that a task stands for, or null if no schedule has made it. */
  public static @Nullable Long timeOf(Task task) {
    String id = task.key().id();
    return task.history().isEmpty() || !task.history().get(0).detail().equals(BY_SCHEDULE)
        ? null
        : Long.valueOf(Times.parseMs(id.substring(id.lastIndexOf('@') + 1)));
  }

  public static ScheduleKey of(TaskKey timer) {
    return new ScheduleKey(timer.tenant(), timer.id().substring(TaskKey.TIMER_MARK.length()));
  }

  /** Reads {@link #bytes}, or throws {@link MalformedException}. */
  public static ScheduleKey read(Bytes bytes) {
    String text = bytes.text();
    int end = text.indexOf('\0');
    if (end < 0) {
      throw new MalformedException("it is not a schedule's key");
    }
    return new ScheduleKey(text.substring(0, end), text.substring(end + 1));
  }

  public Bytes bytes() {
    return Bytes.utf8(tenant + '\0' + id);
  }

  /** The identity under which a partition stores the schedule. */
  public TaskKey timer() {
    return new TaskKey(tenant, "", TaskKey.TIMER_MARK + id);
  }

  public TaskKey run(String orderingKey, long atMs) {
    return new TaskKey(tenant, orderingKey, id + "@" + Times.format(atMs));
  }

  /** From 0 to {@code mostMs}, and always the same for this schedule and time. */
  long jitterMs(long atMs, long mostMs) {
    return mostMs == 0
        ? 0
        : Math.floorMod(
            UUID.nameUUIDFromBytes(Bytes.utf8(tenant + '\0' + id + '\0' + atMs).array())
                .getLeastSignificantBits(),
            mostMs + 1);
  }

  @Override
  public int compareTo(ScheduleKey other) {
    return bytes().compareTo(other.bytes());
  }
}
