package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.flow.FlowContext;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.task.QueueKey;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Gives the rules of flows what they need of the partition's other rules. */
record FlowHost(
    Lines lines,
    BiFunction<Task, String, Step> canceller,
    NameLimits names,
    PartitionClock clock,
    Observer observer)
    implements FlowContext.Host {
  @Override
  public Step store(Event event, Task task) {
    return lines.put(task).thenDo(() -> observer.happened(event, task));
  }

  @Override
  public Step cancel(Task task, String detail) {
    return canceller.apply(task, detail);
  }

  @Override
  public @Nullable String refusal(Set<QueueKey> queues) {
    return names.refusal(queues, clock.nowMs());
  }

  @Override
  public void damaged(String what) {
    observer.damaged(what);
  }

  @Override
  public void repaired(String what) {
    observer.repaired(what);
  }

  @Override
  public void retrying(Throwable cause) {
    observer.retrying(cause);
  }
}
