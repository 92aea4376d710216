package dev.scheduler.core.diagnosis;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds failures up by group, in bounded memory. It is not safe for several threads.
 *
 * <p>Every failure is counted. When there are too many groups, a new one loses first its signature
 * and then its type, but stays with its pool. A pool's first few groups keep their signatures a
 * while longer, so that one pool's flood of different errors does not hide another's.
 */
public final class FailureGroups {
  private static final int RESERVED_PER_POOL = 10;

  /** Only failures in more pools than this are counted without their pool. */
  private static final int MOST_POOLS = 10_000;

  private final int limit;
  private final Map<String, Failure> groups = new HashMap<>();
  private final Map<String, Integer> groupsByPool = new HashMap<>();

  /** The limit is the number of groups up to which every failure keeps its signature. */
  public FailureGroups(int limit) {
    this.limit = limit;
  }

  /** The most groups that it ever holds. */
  public int capacity() {
    return 2 * limit + MOST_POOLS + 1;
  }

  /** The sum so far of the group that this failure would be counted in, if it has begun. */
  public @Nullable Failure sumFor(Failure failure) {
    return groups.get(fit(failure).group());
  }

  /** Counts a failure, and gives the new sum of the group that it went into. */
  public Failure add(Failure failure) {
    Failure fitted = fit(failure);
    if (!groups.containsKey(fitted.group())) {
      groupsByPool.merge(fitted.work().pool(), 1, Integer::sum);
    }
    return groups.merge(fitted.group(), fitted, Failure::plus);
  }

  /** Gives all the groups, and starts afresh. */
  public List<Failure> take() {
    List<Failure> taken = List.copyOf(groups.values());
    groups.clear();
    groupsByPool.clear();
    return taken;
  }

  private Failure fit(Failure failure) {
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
    return fits(ofPool, capacity() - 1) ? ofPool : failure.lumpedUnder(Work.OTHERS);
  }

  private boolean fits(Failure failure, int most) {
    return groups.size() < most || groups.containsKey(failure.group());
  }
}
