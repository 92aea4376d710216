package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import dev.scheduler.core.actor.routing.Routes;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.util.ArrayList;
import java.util.List;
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

  // An entry of these two maps is taken or added to only under the lock that `pools` has for the
  // same key. That keeps a pool's messages in order across its start, and loses none at its stop.
  private final Map<String, List<PoolActor.Command>> undelivered = new ConcurrentHashMap<>();
  private final Map<String, Object> quietMarks = new ConcurrentHashMap<>();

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
    pools.compute(
        pool,
        (name, actor) -> {
          if (actor != null) {
            quietMarks.remove(name);
            actor.tell(command);
          } else {
            undelivered.computeIfAbsent(name, any -> new ArrayList<>()).add(command);
            guardian.tell(new Guardian.ToPool(name));
          }
          return actor;
        });
  }

  /** Whether messages wait for a pool to be started. */
  boolean awaited(String pool) {
    return undelivered.containsKey(pool);
  }

  /** Gives the waiting messages to a pool that has just started, or with null, drops them. */
  void started(String pool, @Nullable ActorRef<PoolActor.Command> actor) {
    pools.compute(
        pool,
        (name, none) -> {
          List<PoolActor.Command> waiting = undelivered.remove(name);
          if (actor != null && waiting != null) {
            waiting.forEach(actor::tell);
          }
          return actor;
        });
  }

  /** Gives a pool a mark, which it keeps until the next message goes to it by {@link #toPool}. */
  Object markQuiet(String pool) {
    Object mark = new Object();
    pools.computeIfPresent(
        pool,
        (name, actor) -> {
          quietMarks.put(name, mark);
          return actor;
        });
    return mark;
  }

  /** Takes a pool off the list if it still has this mark, and returns whether it is off. */
  boolean removeIfQuiet(String pool, Object mark) {
    return pools.computeIfPresent(
            pool, (name, actor) -> quietMarks.remove(name, mark) ? null : actor)
        == null;
  }

  void remove(String pool) {
    pools.remove(pool);
    quietMarks.remove(pool);
  }

  /**
   * Passes a question to the local actor that answers it. This avoids Akka's ask, whose future
   * starts a thread for each later stage on a small machine.
   */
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
    } else if (question instanceof Question.Hold hold) {
      return this.<Boolean>askPool(hold, reply -> new PoolActor.Hold(hold, reply));
    }
    Registrar current = registrar;
    return current == null
        ? CompletableFuture.failedFuture(Routes.vacant(Holding.REGISTRY))
        : current.answer((Question.OfRegistry<?>) question);
  }

  private <R> CompletableFuture<R> answer(Question.OfPartition<R> question) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    toPartition(
        question.partition(),
        new PartitionActor.Ask<>(question.after(), question.call(), question.count(), reply));
    return reply;
  }

  private <R> CompletableFuture<R> askPool(
      Question.OfPool<R> question, Function<CompletableFuture<R>, PoolActor.Command> message) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    toPool(question.pool(), message.apply(reply));
    return reply;
  }
}
