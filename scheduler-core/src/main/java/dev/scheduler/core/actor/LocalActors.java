package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.actor.routing.Routes;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The actors on this instance. Only the Guardian changes who they are. */
final class LocalActors {
  final Map<Integer, ActorRef<PartitionActor.Command>> partitions = new ConcurrentHashMap<>();
  final Map<String, ActorRef<PoolActor.Command>> pools = new ConcurrentHashMap<>();
  volatile @Nullable ActorRef<IntakeActor.Command> intake;
  volatile @Nullable Registrar registrar;

  private final ActorRef<Guardian.Command> guardian;

  LocalActors(ActorRef<Guardian.Command> guardian) {
    this.guardian = guardian;
  }

  void toIntake(IntakeActor.Command command) {
    ActorRef<IntakeActor.Command> actor = intake;
    if (actor != null) {
      actor.tell(command);
    }
  }

  void toPartition(int partition, PartitionActor.Command command) {
    ActorRef<PartitionActor.Command> actor = partitions.get(partition);
    if (actor != null) {
      actor.tell(command);
    }
  }

  /**
   * Delivers a message unless the pool's home is elsewhere. A pool starts with its first message.
   */
  void toPool(String pool, PoolActor.Command command) {
    ActorRef<PoolActor.Command> actor = pools.get(pool);
    if (actor != null) {
      actor.tell(command);
    } else {
      guardian.tell(new Guardian.ToPool(pool, command));
    }
  }

  /** Not Akka's ask: on a small machine its future starts a thread for each stage that follows. */
  CompletableFuture<?> answer(Question.Routed<?> question) {
    if (question instanceof Question.OfPartition<?> call) {
      return answer(call);
    } else if (question instanceof Question.Polled polled) {
      return this.<Poll.Reply>askPool(polled, reply -> new PoolActor.Polled(polled.poll(), reply));
    } else if (question instanceof Question.View view) {
      return this.<PoolView>askPool(view, reply -> new PoolActor.View(view.atLeast(), reply));
    } else if (question instanceof Question.Loads loads) {
      return askPool(loads, PoolActor.Loads::new);
    } else if (question instanceof Question.Obstacle obstacle) {
      return this.<HoldUp>askPool(
          obstacle, reply -> new PoolActor.Explain(obstacle.queue(), reply));
    } else if (question instanceof Question.Remind remind) {
      return askPool(remind, PoolActor.Remind::new);
    }
    Registrar current = registrar;
    return current == null
        ? CompletableFuture.failedFuture(Routes.vacant(Holding.REGISTRY))
        : current.answer((Question.OfRegistry<?>) question);
  }

  private <R> CompletableFuture<R> answer(Question.OfPartition<R> question) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    toPartition(
        question.partition(), new PartitionActor.Ask<>(question.after(), question.call(), reply));
    return reply;
  }

  private <R> CompletableFuture<R> askPool(
      Question.OfPool<R> question, Function<CompletableFuture<R>, PoolActor.Command> message) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    toPool(question.pool(), message.apply(reply));
    return reply;
  }
}
