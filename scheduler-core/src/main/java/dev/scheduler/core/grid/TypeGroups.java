package dev.scheduler.core.grid;

import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Quota;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Sorts task types into groups, so that a decision looks at each group and not at each type. A type
 * that a worker names, or that is paused or limited, is a group of its own under its own name. No
 * worker and no setting can tell the other types apart, so they share the group {@link #PLAIN}.
 */
final class TypeGroups {
  /** No type has this name. */
  static final String PLAIN = "";

  private final Set<String> named = new HashSet<>();

  static boolean takes(Vacancy vacancy, String group) {
    return group.equals(PLAIN) ? vacancy.types() == null : vacancy.takes(group);
  }

  static boolean restricted(Quota quota) {
    return quota.paused() || quota.capped() || quota.rate() != null;
  }

  String of(String type, PoolSettings settings) {
    return named.contains(type) || restricted(settings.type(type)) ? type : PLAIN;
  }

  /** Whether each type that a worker names has its own group already. */
  boolean cover(Vacancy vacancy) {
    return vacancy.types() == null || named.containsAll(vacancy.types());
  }

  /** Gives a group to each type that these workers name, and forgets those of former workers. */
  void rename(Collection<Seat> seats) {
    named.clear();
    for (Seat seat : seats) {
      Set<String> types = seat.lastVacancy.types();
      if (types != null) {
        named.addAll(types);
      }
    }
  }
}
