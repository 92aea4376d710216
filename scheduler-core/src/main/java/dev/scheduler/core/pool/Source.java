package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.LinkedHashMap;
import java.util.Map;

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
  int overdueAsks;

  Source(int partition) {
    this.partition = partition;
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
