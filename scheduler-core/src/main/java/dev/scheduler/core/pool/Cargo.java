package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Token;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps one pool's account with the {@link PayloadBudget}. A payload counts from its grant until
 * the worker has it, or its session has given it up.
 */
final class Cargo {
  /**
   * A payload stops counting after this long. A session lets go of a payload much sooner, so by
   * then the message that said so was lost (rule 16).
   */
  private static final long FORGET_AFTER_MS = 5 * WorkerSession.COLLECT_WITHIN_MS;

  private record Carried(int bytes, long sinceMs) {}

  private final PayloadBudget.Account account;
  private final Map<Long, PoolRequest.Grant> granted = new HashMap<>();
  private final Map<Token, Carried> carried = new HashMap<>();

  Cargo(PayloadBudget.Account account) {
    this.account = account;
  }

  static boolean counts(int payloadBytes) {
    return payloadBytes > PayloadBudget.SMALL_BYTES;
  }

  /** For how many tasks there is room. A grant of that many must be passed to {@link #granted}. */
  int admit(int payloadBytes, int count) {
    return counts(payloadBytes) ? account.take(payloadBytes, count) : count;
  }

  void granted(PoolRequest.Grant grant) {
    if (counts(grant.payloadBytes())) {
      granted.put(grant.number(), grant);
    }
  }

  void settled(long grantNumber) {
    PoolRequest.Grant grant = granted.isEmpty() ? null : granted.remove(grantNumber);
    if (grant != null) {
      account.add(grant.payloadBytes(), -grant.count());
    }
  }

  void arrived(Assignment work, long nowMs) {
    int bytes = work.bytes();
    if (counts(bytes) && carried.putIfAbsent(work.token(), new Carried(bytes, nowMs)) == null) {
      account.add(bytes, 1);
    }
  }

  void unloaded(Token token) {
    Carried payload = carried.remove(token);
    if (payload != null) {
      account.add(payload.bytes(), -1);
    }
  }

  void forgetOld(long nowMs) {
    carried.entrySet().stream()
        .filter(entry -> Math.abs(nowMs - entry.getValue().sinceMs()) > FORGET_AFTER_MS)
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::unloaded);
  }
}
