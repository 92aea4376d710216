package dev.scheduler.core.pool;

import dev.scheduler.core.task.QueueKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queue of offers: a count for each queue and partition, so its size does not depend on
 * the number of tasks. The tenant with the fewest busy slots goes first, and within it the highest
 * priority; types and partitions take turns.
 */
final class Backlog {
  /** So many tasks, to be started by one partition. */
  record Run(QueueKey queue, int partition, int count) {}

  private final int partitions;
  private final Map<QueueKey, Queue> queues = new LinkedHashMap<>();
  private final Map<String, Tenant> tenants = new HashMap<>();
  private final NavigableSet<Tenant> waiting =
      new TreeSet<>(
          Comparator.<Tenant>comparingInt(tenant -> tenant.busy)
              .thenComparingLong(tenant -> tenant.turn));
  private long turns;
  private long ready;
  private int lastPartition;

  Backlog(int partitions) {
    this.partitions = partitions;
  }

  long ready() {
    return ready;
  }

  int waitingTenants() {
    return waiting.size();
  }

  void offer(QueueKey key, int partition, long count) {
    Queue queue = queues.get(key);
    if (queue == null) {
      if (count == 0) {
        return;
      }
      queue = open(key);
    }
    long change = count - queue.offers[partition];
    queue.offers[partition] = count;
    queue.total += change;
    ready += change;
    if (queue.total == 0) {
      close(queue);
    }
  }

  void withdraw(int partition) {
    List.copyOf(queues.keySet()).forEach(key -> offer(key, partition, 0));
  }

  /** Counts slots as taken by a tenant's tasks, or as freed. */
  void busy(String name, int change) {
    Tenant tenant = tenant(name);
    waiting.remove(tenant);
    tenant.busy += change;
    settle(tenant);
  }

  /** Takes the next run that a worker can use, of at most {@code limit} tasks. */
  @Nullable Run take(Appetite appetite, int limit) {
    for (Tenant tenant : waiting) {
      for (Queue queue : tenant.queues) {
        if (appetite.takes(queue.key.type())) {
          return take(tenant, queue, limit);
        }
      }
    }
    return null;
  }

  private Run take(Tenant tenant, Queue queue, int limit) {
    do {
      queue.lastPartition = (queue.lastPartition + 1) % partitions;
    } while (queue.offers[queue.lastPartition] == 0);
    int partition = queue.lastPartition;
    lastPartition = partition;
    int count = (int) Math.min(limit, queue.offers[partition]);
    tenant.queues.remove(queue);
    queue.turn = ++turns;
    tenant.queues.add(queue);
    waiting.remove(tenant);
    tenant.turn = ++turns;
    tenant.busy += count;
    waiting.add(tenant);
    offer(queue.key, partition, queue.offers[partition] - count);
    return new Run(queue.key, partition, count);
  }

  private Queue open(QueueKey key) {
    Queue queue = new Queue(key, new long[partitions], ++turns, lastPartition);
    queues.put(key, queue);
    Tenant tenant = tenant(key.tenant());
    tenant.queues.add(queue);
    settle(tenant);
    return queue;
  }

  private void close(Queue queue) {
    queues.remove(queue.key);
    Tenant tenant = tenant(queue.key.tenant());
    tenant.queues.remove(queue);
    settle(tenant);
  }

  private Tenant tenant(String name) {
    return tenants.computeIfAbsent(name, any -> new Tenant(name, ++turns));
  }

  private void settle(Tenant tenant) {
    if (!tenant.queues.isEmpty()) {
      waiting.add(tenant);
      return;
    }
    waiting.remove(tenant);
    if (tenant.busy == 0) {
      tenants.remove(tenant.name);
    }
  }

  private static final class Queue {
    final QueueKey key;
    final long[] offers;
    long total;
    long turn;
    int lastPartition;

    Queue(QueueKey key, long[] offers, long turn, int lastPartition) {
      this.key = key;
      this.offers = offers;
      this.turn = turn;
      this.lastPartition = lastPartition;
    }
  }

  private static final class Tenant {
    private static final Comparator<Queue> BY_PRIORITY =
        Comparator.<Queue>comparingInt(queue -> -queue.key.priority())
            .thenComparingLong(queue -> queue.turn);

    final String name;
    final NavigableSet<Queue> queues = new TreeSet<>(BY_PRIORITY);
    int busy;
    long turn;

    Tenant(String name, long turn) {
      this.name = name;
      this.turn = turn;
    }
  }
}
