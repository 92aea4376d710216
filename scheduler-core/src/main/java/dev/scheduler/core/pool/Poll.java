package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Token;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A worker's call for work, which is also its heartbeat.
 *
 * @param types the only types that it takes, or null for all
 * @param caller the name of the access token that it came with; null if the service has no tokens,
 *     or if the instance that relayed it does not say
 * @param ahead how many tasks it will hold beyond its slots; null if it may hold none
 */
public record Poll(
    String worker,
    int slots,
    Set<Token> running,
    long waitMs,
    @Nullable Long sequence,
    @Nullable Set<String> types,
    boolean leaving,
    @Nullable String caller,
    @Nullable Integer ahead) {

  /** A poll whose caller is not known. */
  public Poll(
      String worker,
      int slots,
      Set<Token> running,
      long waitMs,
      @Nullable Long sequence,
      @Nullable Set<String> types,
      boolean leaving) {
    this(worker, slots, running, waitMs, sequence, types, leaving, null, null);
  }

  /** The same poll, made with the access token of this name, or with none if that is empty. */
  public Poll by(String name) {
    return new Poll(
        worker,
        slots,
        running,
        waitMs,
        sequence,
        types,
        leaving,
        name.isEmpty() ? null : name,
        ahead);
  }

  /** The same poll, in a pool that is not elastic. */
  public Poll strict() {
    return new Poll(worker, slots, running, waitMs, sequence, types, leaving, caller, null);
  }

  /** How many attempts the worker may hold. One that asks for no work gets none ahead. */
  int capacity() {
    return slots == 0 || ahead == null ? slots : slots + ahead;
  }

  /** The answer to a poll. */
  public sealed interface Reply {}

  /**
   * Tasks to start and to stop.
   *
   * @param elastic whether the worker may hold tasks ahead, and report without hurry
   */
  public record Work(
      List<Assignment> tasks, List<Token> cancel, boolean retire, long leaseMs, boolean elastic)
      implements Reply {
    public Work(List<Assignment> tasks, List<Token> cancel, boolean retire, long leaseMs) {
      this(tasks, cancel, retire, leaseMs, false);
    }
  }

  /**
   * The poll has changed nothing, because one with a higher sequence came first.
   *
   * @param nameTaken whether the cause is instead that another access token uses the worker's name
   */
  public record Outdated(long latestSequence, boolean nameTaken) implements Reply {
    public Outdated(long latestSequence) {
      this(latestSequence, false);
    }
  }

  /** The pool takes no more workers. */
  public record Full(int mostWorkers) implements Reply {}
}
