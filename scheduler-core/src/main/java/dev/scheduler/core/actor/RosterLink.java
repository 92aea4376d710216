package dev.scheduler.core.actor;

import dev.scheduler.core.roster.RollCall;
import dev.scheduler.core.store.Futures;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tells the registry who a pool's workers are until it has answered, and passes on who is to drain.
 */
final class RosterLink {
  private final Directory directory;
  private final Executor inbox;
  private final Supplier<RollCall> rollCall;
  private final Consumer<Set<String>> draining;
  private boolean owed;
  private boolean inFlight;

  RosterLink(
      Directory directory,
      Executor inbox,
      Supplier<RollCall> rollCall,
      Consumer<Set<String>> draining) {
    this.directory = directory;
    this.inbox = inbox;
    this.rollCall = rollCall;
    this.draining = draining;
  }

  void report() {
    owed = true;
    proceed();
  }

  /** Sends the roll call that is owed, unless one is on its way or the registry is moving. */
  void proceed() {
    if (!owed || inFlight || directory.routes.to(Holding.REGISTRY) == null) {
      return;
    }
    owed = false;
    inFlight = true;
    Futures.listen(
        directory.ask(new Question.Attend(rollCall.get())),
        workers ->
            inbox.execute(
                () -> {
                  inFlight = false;
                  draining.accept(workers);
                  proceed();
                }),
        error ->
            inbox.execute(
                () -> {
                  inFlight = false;
                  owed = true;
                }));
  }
}
