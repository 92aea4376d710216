package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Token;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A worker's call for work, which is also its heartbeat.
 *
 * @param types the only types that it takes, or null for all
 */
public record Poll(
    String worker,
    int slots,
    Set<Token> running,
    long waitMs,
    @Nullable Long sequence,
    @Nullable Set<String> types,
    boolean leaving) {

  /** The answer to a poll. */
  public sealed interface Reply {}

  public record Work(List<Assignment> tasks, List<Token> cancel, boolean retire, long leaseMs)
      implements Reply {}

  /** A poll with a higher sequence came first. */
  public record Outdated(long latestSequence) implements Reply {}

  /** The pool takes no more workers. */
  public record Full(int mostWorkers) implements Reply {}
}
