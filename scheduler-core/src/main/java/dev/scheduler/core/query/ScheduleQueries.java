package dev.scheduler.core.query;

import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The calls about schedules that take more than one partition. */
public record ScheduleQueries(Partitions partitions) {
  /**
   * Timers without their payloads, in the order of their names.
   *
   * @param last where the next page goes on; null at the end
   */
  public record Page(List<Task> timers, @Nullable ScheduleKey last) {}

  public CompletableFuture<Page> list(ScheduleKey after, boolean sameTenant, int limit) {
    return Futures.each(
            partitions.all(),
            home ->
                partitions.call(home, null, new ScheduleCall.Keys(after, sameTenant, limit + 1)))
        .thenCompose(
            found -> {
              List<ScheduleKey> all =
                  found.stream()
                      .flatMap(List::stream)
                      .distinct()
                      .sorted()
                      .limit(limit + 1L)
                      .toList();
              ScheduleKey last = all.size() > limit ? all.get(limit - 1) : null;
              return atHomes(
                      all.stream().limit(limit).toList(),
                      ScheduleKey::timer,
                      ScheduleCall.Summaries::new)
                  .thenApply(
                      timers ->
                          new Page(
                              timers.stream()
                                  .flatMap(List::stream)
                                  .sorted(
                                      Comparator.comparing(timer -> ScheduleKey.of(timer.key())))
                                  .toList(),
                              last));
            });
  }

  /** The status of each of the tasks that exists. */
  public CompletableFuture<Map<TaskKey, Status>> statuses(List<TaskKey> keys) {
    return atHomes(keys, key -> key, ScheduleCall.Statuses::new)
        .thenApply(
            parts -> {
              Map<TaskKey, Status> all = new HashMap<>();
              parts.forEach(all::putAll);
              return all;
            });
  }

  private <K, R> CompletableFuture<List<R>> atHomes(
      List<K> keys, Function<K, TaskKey> identity, Function<List<K>, Call<R>> call) {
    Map<Integer, List<K>> byHome =
        keys.stream()
            .collect(
                Collectors.groupingBy(
                    key -> partitions.homeOf(identity.apply(key)),
                    TreeMap::new,
                    Collectors.toList()));
    return Futures.each(
        byHome.entrySet(),
        home -> partitions.call(home.getKey(), null, call.apply(home.getValue())));
  }
}
