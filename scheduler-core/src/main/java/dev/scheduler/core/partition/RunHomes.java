package dev.scheduler.core.partition;

import dev.scheduler.core.model.schedule.Order;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Calls the home partitions of runs. What one step asks of a partition goes in one call. */
final class RunHomes {
  /** The items of a call that is not sent yet, and its answer. */
  private record Gathering<T, R>(List<T> items, CompletableFuture<R> answer) {}

  private final Supplier<Partitions> source;

  /** Those by whose count the calls are being gathered. */
  private Partitions partitions;

  private final Map<Integer, Gathering<TaskKey, Map<TaskKey, Status>>> questions = new TreeMap<>();
  private final Map<Integer, Gathering<ScheduleCall.Runs, Boolean>> orders = new TreeMap<>();

  /** The partitions must answer on the caller's own thread. */
  RunHomes(Supplier<Partitions> source) {
    this.source = source;
    partitions = source.get();
  }

  /** Whether any of the tasks exists and is not final. */
  CompletableFuture<Boolean> anyOpen(List<TaskKey> keys) {
    return Futures.each(
            keys,
            key ->
                gather(questions, key, key)
                    .thenApply(found -> found.containsKey(key) && !found.get(key).state.isFinal()))
        .thenApply(open -> open.contains(true));
  }

  /** Makes runs under format 1, which has no letters. It completes once all are durable. */
  CompletableFuture<?> make(TaskSpec spec, List<Order> runs) {
    Map<Integer, List<Order>> byHome =
        runs.stream()
            .collect(
                Collectors.groupingBy(
                    run -> partitions.homeOf(run.key()), TreeMap::new, Collectors.toList()));
    return Futures.each(
        byHome.values(),
        some -> gather(orders, some.get(0).key(), new ScheduleCall.Runs(spec, some)));
  }

  void flush() {
    send(questions, ScheduleCall.Statuses::new);
    send(orders, ScheduleCall.Make::new);
  }

  private <T, R> CompletableFuture<R> gather(
      Map<Integer, Gathering<T, R>> calls, TaskKey key, T item) {
    if (questions.isEmpty() && orders.isEmpty()) {
      partitions = source.get();
    }
    Gathering<T, R> call =
        calls.computeIfAbsent(
            partitions.homeOf(key),
            home -> new Gathering<>(new ArrayList<>(), new CompletableFuture<>()));
    call.items().add(item);
    return call.answer();
  }

  private <T, R> void send(Map<Integer, Gathering<T, R>> calls, Function<List<T>, Call<R>> form) {
    calls.forEach(
        (home, call) ->
            Futures.relay(partitions.call(home, null, form.apply(call.items())), call.answer()));
    calls.clear();
  }
}
