package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/**
 * The attempts whose payloads a worker's session must get again, because its poll does not list
 * them. They are asked for a few at a time, since a worker may lack thousands of large ones.
 */
final class Refetches {
  static final int AT_ONCE = 8;

  private final Deque<Token> waiting = new ArrayDeque<>();
  private final List<Token> asked = new ArrayList<>();

  void add(Token token) {
    waiting.add(token);
  }

  /** Each poll starts over, so that a request that was lost is made again (rule 16). */
  void clear() {
    waiting.clear();
    asked.clear();
  }

  /** Asks for the next that are still wanted, allowing for the payloads that the session holds. */
  void ask(Predicate<Token> wanted, int held, Requests requests) {
    asked.removeIf(wanted.negate());
    while (!waiting.isEmpty() && asked.size() + held < AT_ONCE) {
      Token token = waiting.remove();
      if (wanted.test(token)) {
        asked.add(token);
        requests.verify(token, true);
      }
    }
  }
}
