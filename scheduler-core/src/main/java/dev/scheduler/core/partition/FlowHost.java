package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.flow.FlowContext;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.tenant.TenantBook;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Gives the rules of flows what they need of the partition's other rules. */
record FlowHost(
    Lines lines,
    Quotas quotas,
    TenantBook tenants,
    BiFunction<Task, String, Step> canceller,
    NameLimits names,
    PartitionClock clock,
    Observer observer)
    implements FlowContext.Host {
  @Override
  public Step store(Event event, Task task) {
    return quotas.counting(task, lines::put).thenDo(() -> observer.happened(event, task));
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
  public boolean erased(TaskKey key) {
    return tenants.rules().erased(key.tenant());
  }

  @Override
  public void dropped() {
    tenants.refusals.drop();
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
