package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.model.schedule.Order;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.Timer;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.Futures;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Makes a schedule's runs for times that have passed. Doing it again makes none twice. */
public record Backfill(Partitions partitions, Task timer, boolean dryRun) {
  public static final int MOST_RUNS = 10_000;
  private static final int RUNS_PER_CALL = 500;
  private static final int BYTES_PER_CALL = 1 << 20;

  /** The times between two, both included, and at most one more than a backfill may have. */
  public List<Long> times(long fromMs, long toMs) {
    Schedule schedule = Timer.read(timer);
    return schedule
        .plan()
        .timing()
        .unbounded(schedule.savedAtMs())
        .from(fromMs)
        .takeWhile(ms -> ms <= toMs)
        .limit(MOST_RUNS + 1)
        .boxed()
        .toList();
  }

  /** Gives how many runs did not exist. */
  public CompletableFuture<Integer> run(List<Long> times) {
    Schedule schedule = Timer.read(timer);
    Map<Integer, List<Order>> byHome =
        times.stream()
            .map(atMs -> new Order(schedule.key().run(schedule.plan().orderingKey(), atMs), atMs))
            .collect(Collectors.groupingBy(order -> partitions.homeOf(order.key())));
    return Futures.each(byHome.entrySet(), home -> fill(home.getKey(), home.getValue()))
        .thenApply(counts -> counts.stream().mapToInt(count -> count).sum());
  }

  private CompletableFuture<Integer> fill(int home, List<Order> orders) {
    int count =
        Math.min(
            orders.size(),
            Math.min(RUNS_PER_CALL, 1 + BYTES_PER_CALL / (1 + timer.spec().payload().length())));
    return orders.isEmpty()
        ? completedFuture(0)
        : partitions
            .call(
                home,
                null,
                new ScheduleCall.Fill(
                    new ScheduleCall.Runs(timer.spec(), List.copyOf(orders.subList(0, count))),
                    dryRun))
            .thenCompose(
                made ->
                    fill(home, orders.subList(count, orders.size()))
                        .thenApply(rest -> made + rest));
  }
}
