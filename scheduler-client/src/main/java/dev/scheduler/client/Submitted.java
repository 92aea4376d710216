package dev.scheduler.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A task that has been submitted, whose result is an {@code R}. */
public final class Submitted<R extends @Nullable Object> {
  private final SchedulerClient client;
  private final TaskType<?, R> type;
  private final TaskRef ref;

  Submitted(SchedulerClient client, TaskType<?, R> type, TaskRef ref) {
    this.client = client;
    this.type = type;
    this.ref = ref;
  }

  public String id() {
    return ref.id();
  }

  /** Names it to get, signal, cancel or retry it. */
  public TaskRef ref() {
    return ref;
  }

  /**
   * Waits for what its handler returns.
   *
   * @throws NoResultException if it has ended otherwise, or is still open after so long
   */
  public R result(Duration atMost) {
    TaskStatus status = client.await(ref, atMost);
    if (!status.state().equals("succeeded")) {
      throw new NoResultException(status);
    }
    return status.read("result", type.resultType());
  }

  @Override
  public String toString() {
    return "Submitted[" + type.name() + " " + id() + "]";
  }
}
