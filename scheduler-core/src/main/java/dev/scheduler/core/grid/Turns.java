package dev.scheduler.core.grid;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tenants that wait for a type with a limit. While the limit is what holds them back, they take
 * its starts in turn, as many each as their weights. By busy slots alone, one with a long task
 * would get none.
 */
final class Turns {
  /** Whether the type had no room left after the last allocation. */
  boolean scarce;

  private final Set<Tenant> line = new LinkedHashSet<>();
  private int used;

  /** One that is in line already keeps its place. */
  void join(Tenant tenant) {
    line.add(tenant);
  }

  /** The first that passes a test. Those before it leave the line. */
  @Nullable Tenant first(Predicate<Tenant> waits) {
    for (Iterator<Tenant> tenants = line.iterator(); tenants.hasNext(); used = 0) {
      Tenant tenant = tenants.next();
      if (waits.test(tenant)) {
        return tenant;
      }
      tenants.remove();
    }
    return null;
  }

  /** Counts a start of the first. It joins again at the end once its turn is over. */
  void took(Tenant first) {
    if (++used >= first.weight()) {
      line.remove(first);
      used = 0;
    }
  }

  /** For a type that has no limit any more. */
  void clear() {
    scarce = false;
    line.clear();
    used = 0;
  }

  void forgetIdle() {
    line.removeIf(tenant -> !tenant.contending);
  }
}
