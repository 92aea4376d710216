package dev.scheduler.core.grid;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a worker can be given now.
 *
 * @param capacity how many live attempts it may have in all; 0 while it has no poll open
 * @param types the only types that it takes, or null for all
 * @param lingering whether it may still be running attempts that are no longer live
 */
public record Vacancy(int capacity, @Nullable Set<String> types, boolean lingering) {
  public static final Vacancy NONE = new Vacancy(0, null, false);

  public boolean takes(String type) {
    return types == null || types.contains(type);
  }
}
