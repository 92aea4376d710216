package dev.scheduler.core.query;

import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reaches each partition's owner. Its count never changes, and once the service has grown past
 * that, its calls about tasks are refused (rule 30). So one is good for one piece of work, and not
 * to keep.
 */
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

  /** Makes a call of a task's home. */
  default <R> CompletableFuture<R> callHome(TaskKey key, Call<R> call) {
    return call(homeOf(key), null, call);
  }

  /** The numbers of the homes. */
  default List<Integer> all() {
    return IntStream.range(0, count()).boxed().toList();
  }
}
