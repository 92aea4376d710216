package dev.scheduler.core.wire;

import dev.scheduler.core.diagnosis.ActorMessage;
import dev.scheduler.core.diagnosis.ActorState;
import dev.scheduler.core.diagnosis.BusyThread;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.diagnosis.Report;
import dev.scheduler.core.diagnosis.TimelineEntry;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.pool.roster.WorkerEvent;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.tenant.OpenCounts;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call that any instance may make of an actor, wherever that runs. */
public sealed interface Question<R> {
  /** A question that one actor in the cluster answers. */
  sealed interface Routed<R> extends Question<R> {
    /** The partition whose owner answers, in a service that was created with so many. */
    int home(int partitions);
  }

  /**
   * A call of a partition, which first reads up to {@code after} if that is given.
   *
   * @param count how many partitions the caller takes to be homes; 0 from an instance that does not
   *     say
   */
  record OfPartition<R>(int partition, @Nullable TopicPosition after, Call<R> call, int count)
      implements Routed<R> {
    @Override
    public int home(int partitions) {
      return partition;
    }
  }

  sealed interface OfPool<R> extends Routed<R> {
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

  /**
   * Keeps a tenant's or a type's tasks from starting for so long, and answers once that is stored.
   */
  record Hold(String pool, Section section, String name, long forMs) implements OfPool<Boolean> {}

  /** Gives what would keep a due task of this queue from starting. */
  record Obstacle(QueueKey queue) implements OfPool<HoldUp> {
    @Override
    public String pool() {
      return queue.pool();
    }
  }

  /** A question that each instance answers for itself. */
  sealed interface OfInstance<R> extends Question<R> {}

  /** Gives the instance's report, with its newest {@code samples} samples. */
  record Health(int samples) implements OfInstance<Report> {}

  /** Gives the instance's name and the time by its clock. */
  record Time() implements OfInstance<Map<String, Long>> {}

  /** Gives the newest entries of the timeline that the instance has made, stored or not. */
  record Entries() implements OfInstance<List<TimelineEntry>> {}

  /** Gives the newest messages. An empty task or actor matches all. */
  record Messages(String task, String actor, long sinceMs, int limit)
      implements OfInstance<List<ActorMessage>> {}

  /** Tells the instance how far a growth has come. */
  record Grown(Growth growth) implements OfInstance<Boolean> {}

  record Tree() implements OfInstance<List<ActorState>> {}

  record Threads() implements OfInstance<List<BusyThread>> {}

  /** Has the instance catch up with this version of the tenants' settings, and gives its counts. */
  record Tenants(long version) implements OfInstance<OpenCounts.Report> {}

  sealed interface OfRegistry<R> extends Routed<R> {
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
