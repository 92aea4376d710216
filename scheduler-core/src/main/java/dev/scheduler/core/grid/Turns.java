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

  /** Puts a tenant at the end of the line. A tenant that is in line already keeps its place. */
  void join(Tenant tenant) {
    line.add(tenant);
  }

  /** The first tenant in line that passes the test. The tenants before it leave the line. */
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

  /**
   * Counts a start for the first tenant in line. It leaves the line once it has had as many starts
   * as its weight.
   */
  void took(Tenant first) {
    if (++used >= first.weight()) {
      line.remove(first);
      used = 0;
    }
  }

  /** Empties the line, for when the type no longer has a limit. */
  void clear() {
    scarce = false;
    line.clear();
    used = 0;
  }

  void forgetIdle() {
    line.removeIf(tenant -> !tenant.contending);
  }
}
