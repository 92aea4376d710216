package dev.scheduler.server.cluster;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.PostStop;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import akka.actor.typed.javadsl.TimerScheduler;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.Environment;
import dev.scheduler.core.actor.Registrar;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.pool.roster.WorkerEvent;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The cluster singleton that runs the SlaveRegistry. A frozen instance wakes up believing that it
 * is still the singleton, so the registry has an epoch like a partition, which is read before each
 * change.
 */
final class RegistryHost extends AbstractBehavior<RegistryHost.Command> {
  private static final Duration RETRY = Duration.ofSeconds(1);

  /** Long enough for an instance that has been replaced to find that out. */
  private static final Duration AFTER_FENCE = Duration.ofSeconds(15);

  private static final Duration REMIND_EVERY = Duration.ofSeconds(15);

  sealed interface Command {}

  private record Claimed(@Nullable Long epoch) implements Command {}

  private record Ended(ActorRef<SlaveRegistry.Ask> registry, boolean fenced) implements Command {}

  private enum Signal implements Command {
    CLAIM,
    REMIND
  }

  private final TimerScheduler<Command> timers;
  private final Environment environment;
  private final Actors actors;
  private @Nullable Hosted hosted;

  static Behavior<Command> create(Environment environment, Actors actors) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers -> {
                  context.getSelf().tell(Signal.CLAIM);
                  timers.startTimerWithFixedDelay(Signal.REMIND, REMIND_EVERY);
                  return new RegistryHost(context, timers, environment, actors);
                }));
  }

  private RegistryHost(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      Environment environment,
      Actors actors) {
    super(context);
    this.timers = timers;
    this.environment = environment;
    this.actors = actors;
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(this::handle)
        .onSignal(
            PostStop.class,
            signal -> {
              actors.host(null);
              return this;
            })
        .build();
  }

  private Behavior<Command> handle(Command command) {
    if (command == Signal.CLAIM) {
      getContext()
          .pipeToSelf(
              environment.store().claim(Holding.REGISTRY, environment.settings().instance()),
              (epoch, error) -> new Claimed(epoch));
    } else if (command instanceof Claimed claimed) {
      if (claimed.epoch() == null) {
        timers.startSingleTimer(Signal.CLAIM, RETRY);
      } else {
        host(claimed.epoch());
      }
    } else if (command instanceof Ended ended
        && hosted != null
        && hosted.registry.equals(ended.registry())) {
      hosted = null;
      actors.host(null);
      getContext().stop(ended.registry());
      environment.meters().restarted("SlaveRegistry");
      timers.startSingleTimer(Signal.CLAIM, ended.fenced() ? AFTER_FENCE : RETRY);
    } else if (command == Signal.REMIND && hosted != null) {
      remindPools();
    }
    return this;
  }

  private void host(long epoch) {
    ActorRef<SlaveRegistry.Ask> registry =
        getContext()
            .spawn(new SlaveRegistry(environment.clock(), environment.meters()), "epoch-" + epoch);
    getContext().watchWith(registry, new Ended(registry, false));
    hosted = new Hosted(epoch, registry, getContext().getSelf());
    actors.host(hosted);
  }

  /** A pool that has moved starts again only when it is used, and its workers may all be gone. */
  private void remindPools() {
    Directory directory = actors.directory();
    var unused =
        directory
            .ask(new Question.Workers())
            .thenCompose(
                rows ->
                    Futures.each(
                        rows.stream()
                            .filter(row -> row.kind().present())
                            .map(WorkerEvent::pool)
                            .distinct()
                            .toList(),
                        pool -> directory.ask(new Question.Remind(pool))));
  }

  private final class Hosted implements Registrar {
    private final long epoch;
    private final ActorRef<SlaveRegistry.Ask> registry;
    private final ActorRef<Command> host;

    Hosted(long epoch, ActorRef<SlaveRegistry.Ask> registry, ActorRef<Command> host) {
      this.epoch = epoch;
      this.registry = registry;
      this.host = host;
    }

    @Override
    public long epoch() {
      return epoch;
    }

    @Override
    public CompletableFuture<?> answer(Question.OfRegistry<?> question) {
      CompletableFuture<Object> reply = new CompletableFuture<>();
      Futures.listen(
          environment.store().epoch(Holding.REGISTRY),
          current -> {
            if (current == epoch) {
              registry.tell(new SlaveRegistry.Ask(question, reply));
            } else {
              host.tell(new Ended(registry, true));
            }
          },
          error ->
              reply.completeExceptionally(new UnavailableException("Cassandra did not answer")));
      return reply;
    }
  }
}
