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
  record Granted(PoolRequest.Grant grant, long atMs) {}

  final int partition;
  final Map<Long, Granted> grants = new LinkedHashMap<>();
  final Map<Token, RunningAttempt> attempts = new LinkedHashMap<>();
  long epoch;
  long number;
  boolean synced;
  long askedAtMs;

  /** How many resyncs have been sent, which is also the number of the last. */
  long resyncs;

  /** The queues whose payloads are not small, with the size that a grant must allow for. */
  private final Map<QueueKey, Integer> payloadBytes = new HashMap<>();

  /** The first resync that went to the present owner and has not been answered. */
  private long awaitedResync;

  /** The grants that were unanswered when that resync was sent because one was overdue. */
  private final Set<Long> doubted = new HashSet<>();

  Source(int partition) {
    this.partition = partition;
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
    resyncs++;
    if (synced || !overdue) {
      awaitedResync = resyncs;
      doubted.clear();
      if (overdue) {
        doubted.addAll(grants.keySet());
      }
    }
    return resyncs;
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
