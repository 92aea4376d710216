package dev.scheduler.core.actor;

import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells the registry who a pool's workers are until it has answered, and passes the answer on. */
final class RosterLink {
  private record Waiter(CompletableFuture<?> reply, Runnable then) {}

  private final PoolContext pool;
  private final Supplier<RollCall> rollCall;
  private final Consumer<Question.Instructions> obey;
  private final List<Waiter> waiters = new ArrayList<>();
  private long sentAtNanos = System.nanoTime();
  private boolean owed;
  private boolean inFlight;

  RosterLink(PoolContext pool, Supplier<RollCall> rollCall, Consumer<Question.Instructions> obey) {
    this.pool = pool;
    this.rollCall = rollCall;
    this.obey = obey;
  }

  void report() {
    owed = true;
    proceed();
  }

  /** Goes on once a roll call made after this has been answered, unless the caller has gone. */
  void report(CompletableFuture<?> reply, Runnable then) {
    waiters.add(new Waiter(reply, then));
    report();
  }

  /** Sends the roll call that is owed, or one in any case if the last is this old. */
  void reportEvery(long ms) {
    owed |= TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sentAtNanos) >= ms;
    proceed();
  }

  /** Whether no roll call is on its way, and nobody waits for one. */
  boolean settled() {
    return !inFlight && waiters.isEmpty();
  }

  /** Sends the roll call that is owed, unless one is on its way or the registry is moving. */
  private void proceed() {
    waiters.removeIf(waiter -> waiter.reply().isDone());
    if (!owed || inFlight || pool.directory().routes.to(Holding.REGISTRY) == null) {
      return;
    }
    owed = false;
    inFlight = true;
    sentAtNanos = System.nanoTime();
    List<Waiter> served = List.copyOf(waiters);
    waiters.clear();
    Futures.listen(
        pool.directory().ask(new Question.Attend(rollCall.get())),
        instructions ->
            pool.inbox()
                .execute(
                    () -> {
                      inFlight = false;
                      obey.accept(instructions);
                      served.forEach(waiter -> waiter.then().run());
                      proceed();
                    }),
        error ->
            pool.inbox()
                .execute(
                    () -> {
                      inFlight = false;
                      owed = true;
                      waiters.addAll(served);
                    }));
  }
}
