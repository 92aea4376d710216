package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a list's candidates against their tasks. It reads past the cache, so a list evicts
 * nothing, and of a large task it reads only the summary.
 */
final class SummaryScan {
  private static final long LARGE_BYTES_PER_READ = 1 << 20;

  private final PartitionContext context;
  private final Call.Visit visit;
  private final int tasksPerRead;
  private final List<Task> found = new ArrayList<>();
  private final Deque<Map.Entry<Position, TaskKey>> left;

  SummaryScan(PartitionContext context, Call.Visit visit, int tasksPerRead) {
    this.context = context;
    this.visit = visit;
    this.tasksPerRead = tasksPerRead;
    left = new ArrayDeque<>(visit.candidates().entrySet());
  }

  void run(Consumer<List<Task>> reply) {
    BooleanSupplier wanted = context.pending().callerWaits();
    context.watch(readOn(wanted).thenRun(() -> context.reply(reply, found)));
  }

  private CompletableFuture<Void> readOn(BooleanSupplier wanted) {
    List<Map.Entry<Position, TaskKey>> stored = new ArrayList<>();
    while (!left.isEmpty() && stored.size() < tasksPerRead) {
      Map.Entry<Position, TaskKey> candidate = left.remove();
      if (context.memory().caches(candidate.getValue())) {
        check(candidate.getKey(), context.get(candidate.getValue()));
      } else {
        stored.add(candidate);
      }
    }
    if (stored.isEmpty() || !wanted.getAsBoolean()) {
      return Futures.done();
    }
    // A signature needs the whole error and the history, and a row of format 1 has no summary.
    TaskTables.LargeRoom room = TaskTables.LargeRoom.of(LARGE_BYTES_PER_READ);
    return context
        .state()
        .tasks()
        .get(
            stored.stream().map(Map.Entry::getValue).distinct().toList(),
            (key, large) -> !suffices(large) && room.takes(key, large))
        .thenCompose(
            rows -> {
              stored.forEach(candidate -> check(candidate, rows.get(candidate.getValue())));
              return readOn(wanted);
            });
  }

  private boolean suffices(TaskTables.Found.Deferred large) {
    return large.summary() != null && visit.filter().signature() == null;
  }

  private void check(Map.Entry<Position, TaskKey> candidate, TaskTables.@Nullable Found row) {
    if (row instanceof TaskTables.Found.Present present) {
      check(candidate.getKey(), present.task());
    } else if (row instanceof TaskTables.Found.Deferred large) {
      if (suffices(large)) {
        check(candidate.getKey(), large.summary());
      } else {
        left.add(candidate);
      }
    } else if (row instanceof TaskTables.Found.Unreadable) {
      // Loading it reports the damage, and makes it a dead task that later lists show.
      context.pending().add(() -> context.load(candidate.getValue()));
    }
  }

  private void check(Position position, @Nullable Task task) {
    if (task != null && task.state() != State.ABSENT && visit.concerns(position, task)) {
      found.add(task.summary());
    }
  }
}
