package dev.scheduler.core.actor;

import akka.actor.typed.Behavior;
import akka.actor.typed.SupervisorStrategy;
import akka.actor.typed.javadsl.Behaviors;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.port.SetupException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What follows an actor's failure.
 *
 * <ul>
 *   <li>A recoverable one, such as a timeout, is never thrown: the call is made again.
 *   <li>An unexpected one restarts the actor from the database, after a pause that doubles. Past
 *       the limit it goes to the Guardian, which lets the actor rest and then starts it anew.
 *   <li>An unrecoverable one is a {@link SetupException}, and ends the instance.
 * </ul>
 *
 * @param restarts how many an actor gets until it has run for a whole period
 */
public record Supervision(Duration firstPause, int restarts, Duration period, Duration rest) {
  public static final Supervision DEFAULT =
      new Supervision(Duration.ofMillis(200), 5, Duration.ofMinutes(1), Duration.ofSeconds(30));

  /** Reports each restart under the actor's name. */
  <T> Behavior<T> supervise(String name, Meters meters, Behavior<T> behavior) {
    AtomicBoolean started = new AtomicBoolean();
    Behavior<T> counted =
        Behaviors.setup(
            context -> {
              if (started.getAndSet(true)) {
                meters.restarted(name);
              }
              return behavior;
            });
    return Behaviors.supervise(
            Behaviors.supervise(counted).onFailure(SetupException.class, SupervisorStrategy.stop()))
        .onFailure(
            SupervisorStrategy.restartWithBackoff(firstPause, rest, 0.2)
                .withMaxRestarts(restarts)
                .withResetBackoffAfter(period));
  }
}
