package dev.scheduler.core.partition;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.task.QueueKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many pools, tenants and types have open tasks on one instance. Each name costs memory
 * and work for as long as it has a task, so a producer that puts an id in a name's place must not
 * bring them to exist without end. All the instance's partitions share one.
 *
 * <p>A flood of new names must not lock out those in real use. So a name is also admitted past the
 * limit if a worker has run a task under it, and a pool if the cluster already knows it.
 */
public final class NameLimits {
  /** A name counts for this long after it was last admitted or {@linkplain #hold held}. */
  static final long KEEP_MS = 30_000;

  private static final long TIDY_EVERY_MS = 1_000;
  private static final int MOST_SERVED = 50_000;

  /**
   * How many pools there may be, how many tenants in a pool, and how many types a tenant may have
   * there.
   */
  public record Most(int pools, int tenants, int types) {}

  private final Most most;
  private final Set<String> configuredPools;

  // A name is a list of a pool, perhaps a tenant in it, and perhaps a type of that tenant.
  private final Map<List<String>, Long> seenAtMs = new HashMap<>();
  private final Map<List<String>, Integer> namesBelow = new HashMap<>();
  private final Set<List<String>> served = new LinkedHashSet<>();

  private volatile Set<String> clusterPools = Set.of();
  private volatile Runnable askForPools = () -> {};
  private long tidiedAtMs;

  public NameLimits(Most most, Set<String> configuredPools) {
    this.most = most;
    this.configuredPools = configuredPools;
  }

  /**
   * Runs a request, which must lead to {@link #clusterHas}, now and then while pools are scarce.
   */
  public void whenPoolsAreScarce(Runnable request) {
    askForPools = request;
  }

  public void clusterHas(Set<String> pools) {
    clusterPools = pools;
  }

  /** Counts the names of all these queues, or of none, and then returns why. */
  public synchronized @Nullable String refusal(Collection<QueueKey> queues, long nowMs) {
    tidy(nowMs);
    List<List<String>> fresh =
        queues.stream()
            .flatMap(queue -> names(queue).stream())
            .filter(name -> !seenAtMs.containsKey(name))
            .toList();
    for (QueueKey queue : queues) {
      String refusal = refusal(queue, nowMs);
      if (refusal != null) {
        fresh.stream().filter(name -> seenAtMs.remove(name) != null).forEach(this::uncount);
        return refusal;
      }
    }
    return null;
  }

  /** Counts a queue's names, or returns why one of them is past its limit. */
  public synchronized @Nullable String refusal(QueueKey queue, long nowMs) {
    tidy(nowMs);
    List<List<String>> names = names(queue);
    if (!admits(names.get(0), most.pools())
        && !configuredPools.contains(queue.pool())
        && !clusterPools.contains(queue.pool())) {
      return "pool %s is new, and max-pools (%d) pools have tasks already"
          .formatted(Names.quote(queue.pool()), most.pools());
    }
    if (!admits(names.get(1), most.tenants())) {
      return "tenant %s is new in pool %s, where max-tenants (%d) tenants have tasks already"
          .formatted(Names.quote(queue.tenant()), queue.pool(), most.tenants());
    }
    if (!admits(names.get(2), most.types())) {
      return "type %s is new, and tenant %s has tasks of max-types (%d) types in pool %s already"
          .formatted(Names.quote(queue.type()), queue.tenant(), most.types(), queue.pool());
    }
    names.forEach(name -> see(name, nowMs));
    return null;
  }

  /**
   * Keeps counting the names of queues that have tasks, and notes those that workers have served.
   */
  synchronized void hold(
      Collection<QueueKey> withTasks, Collection<QueueKey> withStarts, long nowMs) {
    withTasks.forEach(queue -> names(queue).forEach(name -> see(name, nowMs)));
    for (QueueKey queue : withStarts) {
      for (List<String> name : names(queue)) {
        served.remove(name);
        served.add(name);
      }
    }
    while (served.size() > MOST_SERVED) {
      served.remove(served.iterator().next());
    }
    tidy(nowMs);
  }

  private boolean admits(List<String> name, int limit) {
    return seenAtMs.containsKey(name)
        || served.contains(name)
        || name.get(name.size() - 1).equals("default")
        || namesBelow.getOrDefault(parent(name), 0) < limit;
  }

  private void see(List<String> name, long nowMs) {
    if (seenAtMs.put(name, nowMs) == null) {
      namesBelow.merge(parent(name), 1, Integer::sum);
    }
  }

  private void uncount(List<String> name) {
    namesBelow.computeIfPresent(parent(name), (parent, count) -> count == 1 ? null : count - 1);
  }

  private void tidy(long nowMs) {
    if (Math.abs(nowMs - tidiedAtMs) < TIDY_EVERY_MS) {
      return;
    }
    tidiedAtMs = nowMs;
    seenAtMs
        .entrySet()
        .removeIf(
            seen -> {
              // A clock that was set back must not make the limits forget names that are in use.
              seen.setValue(Math.min(seen.getValue(), nowMs));
              boolean gone = nowMs - seen.getValue() > KEEP_MS;
              if (gone) {
                uncount(seen.getKey());
              }
              return gone;
            });
    if (namesBelow.getOrDefault(List.of(), 0) >= most.pools()) {
      askForPools.run();
    }
  }

  private static List<List<String>> names(QueueKey queue) {
    return List.of(
        List.of(queue.pool()),
        List.of(queue.pool(), queue.tenant()),
        List.of(queue.pool(), queue.tenant(), queue.type()));
  }

  private static List<String> parent(List<String> name) {
    return List.copyOf(name.subList(0, name.size() - 1));
  }
}
