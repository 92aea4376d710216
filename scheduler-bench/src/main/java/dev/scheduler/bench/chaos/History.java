package dev.scheduler.bench.chaos;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** What the producer and the workers have seen. Times are the wall clock's, in microseconds. */
final class History {
  /**
   * A task that Kafka has acknowledged.
   *
   * @param key its ordering key, or empty
   */
  record Sent(String id, String key, long runAt) {}

  /**
   * One call of a handler, and what the service made of its result.
   *
   * @param succeeded whether the handler did, rather than fail on purpose or be interrupted
   */
  record Run(
      String id, int attempt, long started, long ended, boolean succeeded, boolean accepted) {}

  final Map<String, Sent> sent = new ConcurrentHashMap<>();
  final Set<String> sentTwice = ConcurrentHashMap.newKeySet();
  final Set<String> cancelAsked = ConcurrentHashMap.newKeySet();

  /** When each cancel that was answered 200 had been. */
  final Map<String, Long> cancelled = new ConcurrentHashMap<>();

  final Queue<Run> runs = new ConcurrentLinkedQueue<>();
  final Map<String, Long> firstStarts = new ConcurrentHashMap<>();

  /** The tasks that were due before a time, have not started, and are not to be cancelled. */
  long overdue(long before) {
    return awaited()
        .filter(task -> task.runAt() < before && !firstStarts.containsKey(task.id()))
        .count();
  }

  /** How late the latest start was, in seconds, of the tasks that fell due in a span. */
  double worstLateness(long from, long to) {
    return awaited()
            .filter(task -> task.runAt() >= from && task.runAt() < to)
            .mapToLong(task -> firstStarts.getOrDefault(task.id(), task.runAt()) - task.runAt())
            .max()
            .orElse(0)
        / 1e6;
  }

  private Stream<Sent> awaited() {
    return sent.values().stream().filter(task -> !cancelAsked.contains(task.id()));
  }
}
