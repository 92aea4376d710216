package dev.scheduler.core.wire;

import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.roster.RollCall;
import dev.scheduler.core.roster.WorkerEvent;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.StoredSettings;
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

  /** Gives a pool's state, once these settings or later ones are in force. */
  record View(String pool, StoredSettings atLeast) implements OfPool<PoolView> {}

  record Loads(String pool) implements OfPool<Map<String, WorkerLoad>> {}

  /** Has a pool call its roll now, whose answer says which workers drain. */
  record Remind(String pool) implements OfPool<Boolean> {}

  sealed interface OfRegistry<R> extends Question<R> {
    @Override
    default int home(int partitions) {
      return Holding.REGISTRY;
    }
  }

  record Attend(RollCall call) implements OfRegistry<Instructions> {}

  /** The workers that are to drain, and the settings if the pool's are out of date. */
  record Instructions(Set<String> draining, @Nullable StoredSettings settings) {}

  /** Changes a pool's settings, unless there would be too many, and gives them as they then are. */
  record Configure(String pool, String by, List<Edit> edits)
      implements OfRegistry<StoredSettings> {}

  /** Gives the names of the pools that have settings or workers, or have run lately. */
  record Pools() implements OfRegistry<Set<String>> {}

  /** Gives the worker's rows, which are none if it is not there. */
  record Drain(String worker) implements OfRegistry<List<WorkerEvent>> {}

  record Workers() implements OfRegistry<List<WorkerEvent>> {}
}
