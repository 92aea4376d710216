package dev.scheduler.client;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The attempts that a worker holds, by token. Handlers never take its lock, so they wait for no
 * poll.
 */
final class HeldAttempts {
  private final Map<String, Execution> byToken = new LinkedHashMap<>();

  /**
   * Answered attempts that the last poll left out. The pool may not have heard of their end yet,
   * and would take one that no poll ever listed for a lost reply, so they are known one poll
   * longer.
   */
  private List<String> justAnswered = List.of();

  /** Takes in the attempts of a reply, and gives those that are new. */
  synchronized List<Execution> admit(List<Attempt> attempts) {
    long now = System.nanoTime();
    List<Execution> admitted = new ArrayList<>(attempts.size());
    for (Attempt attempt : attempts) {
      Execution execution = new Execution(attempt, now);
      if (byToken.putIfAbsent(attempt.token(), execution) == null) {
        admitted.add(execution);
      }
    }
    return admitted;
  }

  /** The tokens for the next poll's {@code running}. */
  synchronized List<String> tokensForPoll() {
    justAnswered.forEach(byToken::remove);
    justAnswered = new ArrayList<>();
    List<String> running = new ArrayList<>(byToken.size());
    byToken.forEach((token, held) -> (held.answered() ? justAnswered : running).add(token));
    return running;
  }

  synchronized void stop(List<String> tokens, Result result) {
    for (String token : tokens) {
      Execution execution = byToken.get(token);
      if (execution != null) {
        execution.stop(result);
      }
    }
  }

  /** Stops the unanswered attempts beyond the oldest {@code kept}. */
  synchronized void stopNewest(int kept, Result result) {
    byToken.values().stream()
        .filter(execution -> !execution.answered())
        .skip(kept)
        .forEach(execution -> execution.stop(result));
  }

  synchronized void stopAll(Result result) {
    byToken.values().forEach(execution -> execution.stop(result));
  }

  synchronized boolean anyUnfinished() {
    return !byToken.values().stream().allMatch(Execution::finished);
  }

  synchronized long unanswered() {
    return byToken.values().stream().filter(execution -> !execution.answered()).count();
  }
}
