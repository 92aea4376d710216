package dev.scheduler.core.query;

import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reaches each partition's owner. */
public interface Partitions {
  /** How many partitions are homes of tasks. The topic may have more, which only forward. */
  int count();

  /**
   * Makes a call, which fails if the partition does not answer in time.
   *
   * @param after if given, the partition first reads its Kafka partition up to here
   */
  <R> CompletableFuture<R> call(int partition, @Nullable TopicPosition after, Call<R> call);

  default int homeOf(TaskKey key) {
    return Routing.home(key.routingKey(), count());
  }
}
