package dev.scheduler.bench.chaos.check;

import dev.scheduler.bench.chaos.history.TaskHistory;
import java.util.List;

/**
 * A broken guarantee.
 *
 * @param guarantee from G1 to G8
 * @param at when it showed
 * @param tasks those that it concerns, as they were known when it was found
 */
public record Violation(String guarantee, String what, long at, List<TaskHistory> tasks) {
  @Override
  public String toString() {
    return guarantee + ": " + what;
  }
}
