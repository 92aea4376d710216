package dev.scheduler.client;

import java.util.List;
import java.util.function.Consumer;

/** Stands between a client's {@code submit} and the service, as an outbox or a tracer does. */
@FunctionalInterface
public interface SubmitFilter {
  /** Passes the tasks on, perhaps changed, or takes the duty to deliver them itself. */
  void submit(List<Task> tasks, Consumer<List<Task>> next);

  /**
   * The client is about to ask about tasks. A filter that holds some back lets them through first,
   * so that the answer knows of them.
   */
  default void catchUp() {}
}
