package dev.scheduler.core.wire;

import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.roster.RollCall;
import dev.scheduler.core.roster.WorkerEvent;
import dev.scheduler.core.topic.Routing;
import dev.scheduler.core.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call that any instance may make of an actor, wherever that runs. */
public sealed interface Question<R> {
  /** The partition whose owner answers. */
  int home(int partitions);

  /** A call of a partition, which first reads up to {@code after} if that is given. */
  record OfPartition<R>(int partition, @Nullable TopicPosition after, Call<R> call)
      implements Question<R> {
    @Override
    public int home(int partitions) {
      return partition;
    }
  }

  sealed interface OfPool<R> extends Question<R> {
    String pool();

    @Override
    default int home(int partitions) {
      return Routing.home(pool(), partitions);
    }
  }

  record Polled(String pool, Poll poll) implements OfPool<Poll.Reply> {}

  /** Changes a pool's settings, and gives its state afterwards. */
  record Patch(String pool, PoolSettings.Patch patch) implements OfPool<PoolView> {}

  record Loads(String pool) implements OfPool<Map<String, WorkerLoad>> {}

  /** Has a pool call its roll now, whose answer says which workers drain. */
  record Remind(String pool) implements OfPool<Boolean> {}

  sealed interface OfRegistry<R> extends Question<R> {
    @Override
    default int home(int partitions) {
      return Holding.REGISTRY;
    }
  }

  /** Gives the pool's workers that are to drain. */
  record Attend(RollCall call) implements OfRegistry<Set<String>> {}

  /** Gives the worker's rows, which are none if it is not there. */
  record Drain(String worker) implements OfRegistry<List<WorkerEvent>> {}

  record Workers() implements OfRegistry<List<WorkerEvent>> {}
}
