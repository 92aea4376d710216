package dev.scheduler.core.grid;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Says whose turn it is, among tenants that have tasks and may start them.
 *
 * <p>A tenant is eligible unless it holds more for its weight than another would with one more.
 * That keeps each within one of its exact share. Of the eligible, the one that has held least over
 * time goes first, which evens out the fractions, and takes turns where there is less than one
 * each.
 *
 * <p>Tenants are kept sorted under each {@link TypeGroups group of types}, so a choice costs a look
 * for each ready group and each distinct weight, however many tenants and types there are.
 */
public final class Ranking {
  private record Rank(
      double level, double nextLevel, double usage, long turn, int weight, Tenant tenant) {}

  private record Listed(Rank rank, List<String> groups) {}

  // Written out, since comparators that are composed cost several times as much here.
  private static final Comparator<Rank> BY_TIME =
      (a, b) ->
          a.usage() != b.usage()
              ? Double.compare(a.usage(), b.usage())
              : Long.compare(a.turn(), b.turn());
  private static final Comparator<Rank> ORDER =
      (a, b) -> {
        if (a.level() != b.level()) {
          return Double.compare(a.level(), b.level());
        }
        return a.nextLevel() != b.nextLevel()
            ? Double.compare(a.nextLevel(), b.nextLevel())
            : BY_TIME.compare(a, b);
      };

  private final Grid grid;
  private final Predicate<Tenant> admits;
  private final Map<String, NavigableSet<Rank>> byGroup = new LinkedHashMap<>();
  private final Map<Tenant, Listed> listed = new HashMap<>();
  private long weight;

  Ranking(Grid grid, Predicate<Tenant> admits) {
    this.grid = grid;
    this.admits = admits;
  }

  /** The weights of all its tenants together. */
  public long weight() {
    return weight;
  }

  /** The tenant to serve next, of those with a task that this worker, or any, could start. */
  public @Nullable Tenant next(@Nullable Seat seat) {
    return next(seat, null);
  }

  /** As {@link #next(Seat)}, but picks the favourite if that tenant is eligible. */
  public @Nullable Tenant next(@Nullable Seat seat, @Nullable Tenant favourite) {
    grid.refresh();
    Listed favoured = listed.get(favourite);
    Vacancy vacancy = seat == null ? Vacancy.NONE : seat.vacancy;
    Rank favouredRank = null;
    List<Rank> heads = new ArrayList<>();
    double bound = Double.MAX_VALUE;
    for (Map.Entry<String, NavigableSet<Rank>> group : byGroup.entrySet()) {
      if (!grid.startable(vacancy, group.getKey())) {
        continue;
      }
      if (favoured != null && favoured.groups().contains(group.getKey())) {
        favouredRank = favoured.rank();
      }
      for (Rank head = group.getValue().first();
          head != null && head.level() < bound;
          head = group.getValue().higher(endOfLevel(head))) {
        heads.add(head);
        bound = Math.min(bound, head.nextLevel());
      }
    }
    if (favouredRank != null && favouredRank.level() < bound) {
      return favourite;
    }
    Rank best = null;
    for (Rank head : heads) {
      best =
          head.level() < bound && (best == null || BY_TIME.compare(head, best) < 0) ? head : best;
    }
    return best == null ? null : best.tenant();
  }

  /** Whether a tenant is among these, with a task that the worker could start. */
  public boolean lists(Seat seat, Tenant tenant) {
    grid.refresh();
    Listed entry = listed.get(tenant);
    return entry != null
        && entry.groups().stream().anyMatch(group -> grid.startable(seat.vacancy, group));
  }

  void update(Tenant tenant) {
    Listed before = listed.remove(tenant);
    if (before != null) {
      weight -= before.rank().weight();
      for (String group : before.groups()) {
        byGroup.computeIfPresent(
            group, (key, ranks) -> ranks.remove(before.rank()) && ranks.isEmpty() ? null : ranks);
      }
    }
    if (tenant.contending && admits.test(tenant)) {
      double share = tenant.weight();
      Rank rank =
          new Rank(
              tenant.held / share,
              (tenant.held + 1) / share,
              tenant.usage,
              tenant.turn,
              tenant.weight(),
              tenant);
      List<String> groups = List.copyOf(tenant.groups.keySet());
      groups.forEach(
          group -> byGroup.computeIfAbsent(group, any -> new TreeSet<>(ORDER)).add(rank));
      listed.put(tenant, new Listed(rank, groups));
      weight += rank.weight();
    }
  }

  private static Rank endOfLevel(Rank head) {
    return new Rank(head.level(), head.nextLevel(), Double.POSITIVE_INFINITY, 0, 0, head.tenant());
  }
}
