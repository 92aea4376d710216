package dev.scheduler.cassandra;

import dev.scheduler.core.port.Futures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets so many calls be in flight, and starts the others in order as those end. */
final class Throttle {
  private final Deque<CompletableFuture<Void>> waiting = new ArrayDeque<>();
  private int free;

  Throttle(int calls) {
    free = calls;
  }

  <T> CompletableFuture<T> run(Supplier<CompletableFuture<T>> call) {
    return acquire().thenCompose(turn -> call.get()).whenComplete((result, error) -> release());
  }

  private synchronized CompletableFuture<Void> acquire() {
    if (free > 0) {
      free--;
      return Futures.done();
    }
    CompletableFuture<Void> turn = new CompletableFuture<>();
    waiting.add(turn);
    return turn;
  }

  private void release() {
    CompletableFuture<Void> next;
    synchronized (this) {
      next = waiting.poll();
      free += next == null ? 1 : 0;
    }
    if (next != null) {
      next.complete(null);
    }
  }
}
