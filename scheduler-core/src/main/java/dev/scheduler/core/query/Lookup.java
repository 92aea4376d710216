package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Acts on one task, of whose identity a caller may know only a part. */
public final class Lookup {
  private static final int CANDIDATES = 20;

  private Lookup() {}

  /**
   * Finds the task and acts on it, if exactly one matches.
   *
   * @param tenant null for any
   * @param orderingKey null for any, empty for none
   * @param ends how far each partition reads first; empty to take what is stored
   */
  public static CompletableFuture<Answer> act(
      Partitions partitions,
      String id,
      @Nullable String tenant,
      @Nullable String orderingKey,
      Action action,
      Map<Integer, TopicPosition> ends) {
    if (tenant != null && orderingKey != null) {
      return act(partitions, new TaskKey(tenant, orderingKey, id), action, ends);
    }
    Function<Boolean, CompletableFuture<Answer>> search =
        glance ->
            search(
                partitions,
                new Call.Find(id, tenant, CANDIDATES, glance),
                orderingKey,
                action,
                ends);
    // A read that finds its task is fenced by that task's partition alone. Any other answer speaks
    // for all partitions, so all must be fenced (rule 12).
    return action != Action.READ
        ? search.apply(false)
        : search
            .apply(true)
            .thenCompose(
                answer ->
                    answer instanceof Answer.Found ? completedFuture(answer) : search.apply(false));
  }

  private static CompletableFuture<Answer> search(
      Partitions partitions,
      Call.Find find,
      @Nullable String orderingKey,
      Action action,
      Map<Integer, TopicPosition> ends) {
    List<Integer> homes =
        orderingKey == null
            ? partitions.all()
            : List.of(
                Routing.home(orderingKey.isEmpty() ? find.id() : orderingKey, partitions.count()));
    return Futures.each(homes, home -> partitions.call(home, ends.get(home), find))
        .thenCompose(
            found -> {
              List<TaskKey> keys = found.stream().flatMap(List::stream).sorted().toList();
              List<TaskKey> matching =
                  keys.stream()
                      .filter(key -> orderingKey == null || orderingKey.equals(key.orderingKey()))
                      .toList();
              // If a partition had more than it gave, a single match proves nothing.
              boolean cut = found.stream().anyMatch(some -> some.size() >= CANDIDATES);
              if (cut) {
                return completedFuture(
                    new Answer.Ambiguous(keys.stream().limit(CANDIDATES).toList()));
              }
              if (matching.size() > 1) {
                return actOnTheRealOne(partitions, matching, action, ends);
              }
              return matching.isEmpty()
                  ? completedFuture(new Answer.Missing())
                  : act(partitions, matching.get(0), action, ends);
            });
  }

  /** The cancel records that name this task's tenant and id with another ordering key. */
  public static CompletableFuture<List<Task>> cancelsThatMissed(
      Partitions partitions, TaskKey task) {
    return Futures.each(
            partitions.all(),
            home ->
                partitions.call(home, null, new Call.Find(task.id(), task.tenant(), CANDIDATES)))
        .thenCompose(
            found ->
                read(
                    partitions,
                    found.stream()
                        .flatMap(List::stream)
                        .filter(key -> !key.equals(task))
                        .sorted()
                        .limit(CANDIDATES)
                        .toList()))
        .thenApply(others -> others.stream().filter(Task::unmatchedCancel).toList());
  }

  /** A cancel record with a missing or wrong ordering key is kept, but must not hide its task. */
  private static CompletableFuture<Answer> actOnTheRealOne(
      Partitions partitions, List<TaskKey> keys, Action action, Map<Integer, TopicPosition> ends) {
    List<TaskKey> shown = keys.stream().limit(CANDIDATES).toList();
    if (keys.size() > CANDIDATES) {
      return completedFuture(new Answer.Ambiguous(shown));
    }
    return read(partitions, keys)
        .thenCompose(
            tasks -> {
              List<Task> real = tasks.stream().filter(task -> !task.unmatchedCancel()).toList();
              // An identity that holds only early signals or watches has no task.
              List<Task> meant = real.size() == 1 ? real : tasks;
              return switch (meant.size()) {
                case 0 -> completedFuture(new Answer.Missing());
                case 1 -> act(partitions, meant.get(0).key(), action, ends);
                default ->
                    completedFuture(new Answer.Ambiguous(tasks.stream().map(Task::key).toList()));
              };
            });
  }

  private static CompletableFuture<List<Task>> read(Partitions partitions, List<TaskKey> keys) {
    return Futures.each(keys, key -> act(partitions, key, Action.READ, Map.of()))
        .thenApply(
            answers ->
                answers.stream()
                    .flatMap(
                        answer ->
                            answer instanceof Answer.Found found
                                ? Stream.of(found.task())
                                : Stream.empty())
                    .toList());
  }

  private static CompletableFuture<Answer> act(
      Partitions partitions, TaskKey key, Action action, Map<Integer, TopicPosition> ends) {
    int home = Routing.home(key.routingKey(), partitions.count());
    return partitions.call(home, ends.get(home), new Call.Act(key, action));
  }
}
