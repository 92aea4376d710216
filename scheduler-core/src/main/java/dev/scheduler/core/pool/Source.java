package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** What the pool knows of one partition. */
final class Source {
  /** Leaves room for 65,536 resyncs between the numbers of pools that began a millisecond apart. */
  private static final int RESYNC_BITS = 16;

  record Granted(PoolRequest.Grant grant, long atMs) {}

  final int partition;
  final Map<Long, Granted> grants = new LinkedHashMap<>();
  final Map<Token, RunningAttempt> attempts = new LinkedHashMap<>();
  long epoch;
  long number;
  boolean synced;
  long askedAtMs;

  /** Whether the partition has named its running attempts since this pool began. */
  boolean reconciled;

  /** Resyncs are numbered on from here, which follows from when this pool began. */
  private final long resyncBase;

  private long lastResync;

  /** The queues whose payloads are not small, with the size that a grant must allow for. */
  private final Map<QueueKey, Integer> payloadBytes = new HashMap<>();

  /** The first resync that went to the present owner and has not been answered. */
  private long awaitedResync;

  /** The grants that were unanswered when that resync was sent because one was overdue. */
  private final Set<Long> doubted = new HashSet<>();

  Source(int partition, long nowMs) {
    this.partition = partition;
    resyncBase = nowMs << RESYNC_BITS;
    lastResync = resyncBase;
  }

  /**
   * Whether a full update was made after this pool began. One that answers no resync of this pool
   * may be a late message for its predecessor, and lack attempts that have started since (rule 16).
   * An instance of release 1.0.0 names neither a resync nor a count, so it has to be believed.
   */
  boolean answersThisPool(Update update) {
    return update.count() == 0 || (update.resync() > resyncBase && update.resync() <= lastResync);
  }

  int payloadBytes(QueueKey queue) {
    return payloadBytes.getOrDefault(queue, PayloadBudget.SMALL_BYTES);
  }

  void learnSizes(Update update) {
    if (update.previous() == Update.FULL) {
      payloadBytes.clear();
    }
    if (update.payloadBytes() != null) {
      update
          .payloadBytes()
          .forEach(
              (queue, bytes) ->
                  payloadBytes.compute(queue, (key, before) -> Cargo.counts(bytes) ? bytes : null));
    }
  }

  /**
   * Numbers a resync. It is {@code overdue} if the only reason for it is that an answer is late.
   */
  long nextResync(boolean overdue) {
    lastResync++;
    if (synced || !overdue) {
      awaitedResync = lastResync;
      doubted.clear();
      if (overdue) {
        doubted.addAll(grants.keySet());
      }
    }
    return lastResync;
  }

  /**
   * Whether an update that is next in order proves that a message was lost. A partition answers
   * each grant and resync that it gets, in order. So one that was only slow has been answered by
   * the time that a later resync is. A partition that missed several resyncs was away, which is no
   * loss.
   */
  boolean provesLoss(Update update) {
    if (!doubted.isEmpty()) {
      update.answered().forEach(doubted::remove);
    }
    if (synced || update.previous() != Update.FULL || (epoch != 0 && update.epoch() != epoch)) {
      return false;
    }
    return update.resync() == awaitedResync
        ? !doubted.isEmpty()
        : update.resync() == awaitedResync + 1;
  }

  /** How many of a queue's tasks are granted though an offer does not allow for it. */
  long unseen(QueueKey queue, long grantsSeen) {
    long count = 0;
    for (Granted granted : grants.values()) {
      count +=
          granted.grant().number() > grantsSeen && granted.grant().queue().equals(queue)
              ? granted.grant().count()
              : 0;
    }
    return count;
  }
}
