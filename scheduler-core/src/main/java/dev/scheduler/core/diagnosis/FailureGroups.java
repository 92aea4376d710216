package dev.scheduler.core.diagnosis;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Adds failures up by group, in bounded memory. It is not safe for several threads.
 *
 * <p>Every failure is counted. When there are too many groups, a new one loses first its tenant,
 * then its signature and then its type, but stays with its pool. A pool's first few groups keep
 * their signatures a while longer, so that one pool's flood of different errors does not hide
 * another's.
 */
public final class FailureGroups {
  private static final int TENANT_GROUPS_PER_GROUP = 2;
  private static final int RESERVED_PER_POOL = 10;

  /** Only failures in more pools than this are counted without their pool. */
  private static final int MOST_POOLS = 10_000;

  private final int limit;
  private int tenantsGroups;
  private final Map<String, Failure> groups = new HashMap<>();
  private final Map<String, Integer> groupsByPool = new HashMap<>();

  /** The limit is the number of groups up to which every failure keeps its signature. */
  public FailureGroups(int limit) {
    this.limit = limit;
  }

  /** The most groups that it ever holds. */
  public int capacity() {
    return TENANT_GROUPS_PER_GROUP * limit + capacityAcrossTenants();
  }

  /** The sum so far of the group that this failure would be counted in, if it has begun. */
  public @Nullable Failure sumFor(Failure failure) {
    return groups.get(fit(failure).group());
  }

  /** Counts a failure, and gives the new sum of the group that it went into. */
  public Failure add(Failure failure) {
    Failure fitted = fit(failure);
    if (!groups.containsKey(fitted.group())) {
      count(fitted);
    }
    return groups.merge(fitted.group(), fitted, Failure::plus);
  }

  /** Gives all the groups, and starts afresh. */
  public List<Failure> take() {
    List<Failure> taken = List.copyOf(groups.values());
    groups.clear();
    groupsByPool.clear();
    tenantsGroups = 0;
    return taken;
  }

  /** Drops the groups whose example is of such a tenant. */
  public void forget(Predicate<String> tenants) {
    take().stream()
        .filter(failure -> !tenants.test(failure.task().tenant()))
        .forEach(
            failure -> {
              count(failure);
              groups.put(failure.group(), failure);
            });
  }

  /** Adds up what differs only in its tenant. The largest come first. */
  public static List<Failure> acrossTenants(Collection<Failure> failures) {
    return failures.stream()
        .map(Failure::ofAnyTenant)
        .collect(Collectors.toMap(Failure::group, failure -> failure, Failure::plus))
        .values()
        .stream()
        .sorted(Comparator.comparingLong(Failure::count).reversed().thenComparing(Failure::group))
        .toList();
  }

  /** How many failures each tenant has, where that is known. The largest come first. */
  public static Map<String, Long> byTenant(Collection<Failure> failures) {
    Map<String, Long> sorted = new LinkedHashMap<>();
    failures.stream()
        .filter(failure -> !failure.tenant().isEmpty())
        .collect(Collectors.toMap(Failure::tenant, Failure::count, Long::sum, TreeMap::new))
        .entrySet()
        .stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEachOrdered(entry -> sorted.put(entry.getKey(), entry.getValue()));
    return sorted;
  }

  private void count(Failure first) {
    if (first.tenant().isEmpty()) {
      groupsByPool.merge(first.work().pool(), 1, Integer::sum);
    } else {
      tenantsGroups++;
    }
  }

  private int capacityAcrossTenants() {
    return 2 * limit + MOST_POOLS + 1;
  }

  private Failure fit(Failure given) {
    if (!given.tenant().isEmpty()
        && (tenantsGroups < TENANT_GROUPS_PER_GROUP * limit || groups.containsKey(given.group()))) {
      return given;
    }
    Failure failure = given.ofAnyTenant();
    String pool = failure.work().pool();
    boolean reserved = groupsByPool.getOrDefault(pool, 0) < RESERVED_PER_POOL;
    if (fits(failure, reserved ? 2 * limit : limit)) {
      return failure;
    }
    Failure ofType = failure.lumpedUnder(failure.work());
    if (fits(ofType, reserved ? 2 * limit : limit + limit / 2)) {
      return ofType;
    }
    Failure ofPool = failure.lumpedUnder(new Work(pool, Work.OTHERS.type()));
    return fits(ofPool, capacityAcrossTenants() - 1) ? ofPool : failure.lumpedUnder(Work.OTHERS);
  }

  private boolean fits(Failure failure, int most) {
    return groups.size() - tenantsGroups < most || groups.containsKey(failure.group());
  }
}
