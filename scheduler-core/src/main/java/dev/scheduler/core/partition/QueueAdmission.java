package dev.scheduler.core.partition;

import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.task.QueueKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a record may open a queue that its partition does not have yet. */
final class QueueAdmission {
  private static final long HOLD_EVERY_MS = NameLimits.KEEP_MS / 3;

  /**
   * Only a pool with fewer queues than this in the partition may use the last 2% of the room. So
   * one pool's flood of queues leaves room for the others.
   */
  private static final int FEW_QUEUES = 20;

  private final PartitionContext context;
  private final NameLimits names;
  private final Budget budget;

  /** The queues that records were admitted to, and that may have no lane yet. */
  private final Set<QueueKey> admitted = new HashSet<>();

  private final Set<QueueKey> served = new HashSet<>();
  private final Map<String, Integer> queuesByPool = new HashMap<>();
  private long holdAtSteadyMs;

  /** These belong to flows, and must not keep other tenants' records out. */
  private long lanesOfWatchers;

  QueueAdmission(PartitionContext context, NameLimits names, Budget budget) {
    this.context = context;
    this.names = names;
    this.budget = budget;
  }

  /** Admits a record to a queue, or returns why not. */
  @Nullable String refusal(QueueKey queue) {
    if (context.memory().lane(new LaneKey.Due(queue)) != null || admitted.contains(queue)) {
      return null;
    }
    long most = budget.mostQueues();
    long room = most - context.memory().lanes().size() + lanesOfWatchers - admitted.size();
    String refusal =
        room <= 0 || (room <= most / 50 && queuesByPool.getOrDefault(queue.pool(), 0) >= FEW_QUEUES)
            ? "its pool, tenant, type and priority make a new queue, and the setting memory has room for only %d queues in a partition"
                .formatted(most)
            : names.refusal(queue, context.nowMs());
    if (refusal == null) {
      admitted.add(queue);
      queuesByPool.merge(queue.pool(), 1, Integer::sum);
    }
    return refusal;
  }

  /** A record that was admitted has been applied. */
  void applied(QueueKey queue) {
    admitted.remove(queue);
  }

  /** A worker has been given a task of this queue. */
  void served(QueueKey queue) {
    served.add(queue);
  }

  long nextSteadyMs() {
    return context.memory().lanes().isEmpty() ? Long.MAX_VALUE : holdAtSteadyMs;
  }

  /** Counts the queues against the budget, and now and then tells the limits which they are. */
  void run() {
    budget.countQueues(context.memory().lanes().size());
    if (context.steadyMs() < holdAtSteadyMs) {
      return;
    }
    holdAtSteadyMs = context.steadyMs() + HOLD_EVERY_MS;
    List<QueueKey> queues =
        context.memory().lanes().stream()
            .filter(lane -> lane.count() > 0)
            .map(lane -> lane.key().listedQueue())
            .filter(Objects::nonNull)
            .toList();
    queuesByPool.clear();
    lanesOfWatchers =
        context.memory().lanes().stream()
            .filter(lane -> lane.key() instanceof LaneKey.Watchers)
            .count();
    queues.forEach(queue -> queuesByPool.merge(queue.pool(), 1, Integer::sum));
    names.hold(Stream.concat(queues.stream(), admitted.stream()).toList(), served, context.nowMs());
    served.clear();
  }
}
