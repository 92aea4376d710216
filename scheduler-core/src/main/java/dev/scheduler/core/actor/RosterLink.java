package dev.scheduler.core.actor;

import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells the registry who a pool's workers are until it has answered, and passes the answer on. */
final class RosterLink {
  private final Directory directory;
  private final Executor inbox;
  private final Supplier<RollCall> rollCall;
  private final Consumer<Question.Instructions> obey;
  private boolean owed;
  private boolean inFlight;

  RosterLink(
      Directory directory,
      Executor inbox,
      Supplier<RollCall> rollCall,
      Consumer<Question.Instructions> obey) {
    this.directory = directory;
    this.inbox = inbox;
    this.rollCall = rollCall;
    this.obey = obey;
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
        instructions ->
            inbox.execute(
                () -> {
                  inFlight = false;
                  obey.accept(instructions);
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
