package dev.scheduler.core.pool;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Keeps together the tasks that one allocation has granted to a worker. Among many tenants each
 * grant is for a single task, and they go to different partitions. Passed on one by one, each task
 * would cost the worker a poll and a report of its own.
 */
final class Handfuls {
  /**
   * A slow partition holds the others' tasks up for this long. Where all are slow, as under a full
   * load, the wait is as long as the first answer took, up to {@link #LONGEST_WAIT_MS}.
   */
  static final long USUAL_WAIT_MS = 50;

  private static final long LONGEST_WAIT_MS = 500;

  /** With fewer grants there is little to save. */
  private static final int FEWEST_GRANTS = 4;

  /** One worker's unanswered grants, and the starts that wait for them. */
  private static final class Handful {
    final String worker;
    final Set<Long> grants = new HashSet<>();
    final Map<Token, AttemptChange> starts = new LinkedHashMap<>();
    int tasks;
    long grantedAtMs;
    long sinceMs;
    long waitMs;

    Handful(String worker) {
      this.worker = worker;
    }
  }

  private final BiConsumer<String, List<AttemptChange>> toWorker;
  private final Map<String, Handful> forming = new HashMap<>();
  private final Map<String, Handful> open = new HashMap<>();

  /** Those of the open ones that hold starts, by when their wait is up. */
  private final NavigableSet<Handful> holding =
      new TreeSet<>(
          Comparator.<Handful>comparingLong(handful -> handful.sinceMs + handful.waitMs)
              .thenComparing(handful -> handful.worker));

  Handfuls(BiConsumer<String, List<AttemptChange>> toWorker) {
    this.toWorker = toWorker;
  }

  void granted(PoolRequest.Grant grant) {
    Handful handful = forming.computeIfAbsent(grant.worker(), Handful::new);
    handful.grants.add(grant.number());
    handful.tasks += grant.count();
  }

  /**
   * An allocation is over. Large grants are worth a poll each, so only small ones are kept
   * together.
   */
  void allocated(long nowMs) {
    forming.forEach(
        (worker, handful) -> {
          if (handful.grants.size() >= FEWEST_GRANTS && handful.tasks < 2 * handful.grants.size()) {
            handful.grantedAtMs = nowMs;
            open.putIfAbsent(worker, handful);
          }
        });
    forming.clear();
  }

  /** Passes a worker's changes on, but for the starts that can wait for others. */
  void pass(String worker, List<AttemptChange> changes, long nowMs) {
    Handful handful = open.get(worker);
    if (handful == null) {
      toWorker.accept(worker, changes);
      return;
    }
    List<AttemptChange> now = new ArrayList<>();
    for (AttemptChange change : changes) {
      // No change may overtake the start of its own attempt.
      Optional.ofNullable(handful.starts.remove(change.token())).ifPresent(now::add);
      if (change instanceof AttemptChange.Live live
          && live.work() != null
          && !live.work().fragile()) {
        handful.starts.put(change.token(), change);
        if (handful.waitMs == 0) {
          handful.sinceMs = nowMs;
          handful.waitMs =
              Math.max(USUAL_WAIT_MS, Math.min(nowMs - handful.grantedAtMs, LONGEST_WAIT_MS));
          holding.add(handful);
        }
      } else {
        now.add(change);
      }
    }
    if (!now.isEmpty()) {
      toWorker.accept(worker, now);
    }
  }

  /**
   * A grant has been answered or written off, and its starts have been {@linkplain #pass passed}.
   */
  void settled(PoolRequest.Grant grant) {
    Handful handful = open.get(grant.worker());
    if (handful != null && handful.grants.remove(grant.number()) && handful.grants.isEmpty()) {
      release(grant.worker());
    }
  }

  /** Whether the worker's session has yet to hear of this attempt. */
  boolean holds(RunningAttempt attempt) {
    Handful handful = open.get(attempt.worker());
    return handful != null && handful.starts.containsKey(attempt.token());
  }

  /** Passes on what has waited too long, and returns how long until more has. */
  long releaseOverdue(long nowMs) {
    while (!holding.isEmpty()) {
      Handful first = holding.first();
      long leftMs = first.waitMs - Math.abs(nowMs - first.sinceMs);
      if (leftMs > 0) {
        return leftMs;
      }
      release(first.worker);
    }
    return Long.MAX_VALUE;
  }

  private void release(String worker) {
    Handful handful = requireNonNull(open.remove(worker));
    holding.remove(handful);
    if (!handful.starts.isEmpty()) {
      toWorker.accept(worker, List.copyOf(handful.starts.values()));
    }
  }
}
