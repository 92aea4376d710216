package dev.scheduler.core.partition;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.port.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The Sweeper's work in a partition: walks the stored tasks a page at a time, and puts back in its
 * indexes any open one that they have lost.
 *
 * <p>Tasks change during the reads, so a finding counts only if the task, loaded afresh, is the
 * same.
 */
final class Audit {
  private static final int PAGE_TASKS = 200;
  private static final long PAGE_LARGE_BYTES = 256 * 1024;

  private final PartitionContext context;
  private final PoolLinks links;
  private final TaskTables tables;
  private final int pageTasks;

  private int bucket;
  private @Nullable TaskKey after;
  private boolean reading;

  /** How many more buckets to walk without waiting for the Sweeper. */
  private int urgentBuckets;

  Audit(PartitionContext context, PoolLinks links, Budget budget, long epoch) {
    this.context = context;
    this.links = links;
    tables = context.state().tasks();
    pageTasks = Math.min(PAGE_TASKS, budget.roundTasks());
    // So that owners which each last a short while do not all look at the same tasks.
    bucket = (int) (epoch % tables.buckets());
  }

  /** Something is known to be missing, so all tasks are walked now. */
  void hurry() {
    urgentBuckets = tables.buckets() + 1;
    nextPage();
  }

  void nextPage() {
    if (reading) {
      return;
    }
    reading = true;
    Futures.listen(
        tables.keys(bucket, after, pageTasks).thenCompose(this::check),
        done -> {
          reading = false;
          if (urgentBuckets > 0) {
            nextPage();
          }
        },
        error -> {
          reading = false;
          context.observer().retrying(error);
          nextBucket();
        });
  }

  private CompletableFuture<Void> check(List<TaskKey> keys) {
    return tables
        .get(keys, PAGE_LARGE_BYTES)
        .thenCompose(
            found -> {
              List<Task> open = new ArrayList<>();
              int seen = 0;
              for (TaskKey key : keys) {
                if (found.get(key) instanceof TaskTables.Found.Deferred) {
                  break;
                }
                // A cached task may be in a checkpoint that has written its row but not yet its
                // entries.
                if (found.get(key) instanceof TaskTables.Found.Present row
                    && row.task().open()
                    && !context.memory().caches(key)) {
                  open.add(row.task());
                }
                after = key;
                seen++;
              }
              if (seen == keys.size() && seen < pageTasks) {
                nextBucket();
              }
              return check(
                  open, open.stream().filter(this::overlooked).collect(Collectors.toSet()));
            });
  }

  private CompletableFuture<Void> check(List<Task> open, Set<Task> overlooked) {
    List<Entry> entries = open.stream().flatMap(task -> Entry.of(task).stream()).toList();
    return context
        .state()
        .lanes()
        .absent(entries)
        .thenCompose(
            absent -> {
              List<Task> suspects =
                  open.stream()
                      .filter(
                          task ->
                              overlooked.contains(task)
                                  || Entry.of(task).stream().anyMatch(absent::contains))
                      .toList();
              if (suspects.isEmpty()) {
                return Futures.done();
              }
              CompletableFuture<Void> repaired = new CompletableFuture<>();
              context.pending().forEach(suspects, this::repair, () -> repaired.complete(null));
              return repaired;
            });
  }

  /** Whether memory would never come to a task that it does not cache. */
  private boolean overlooked(Task task) {
    if (task.attempt() != null) {
      return context.memory().running().of(task.key()) == null;
    }
    for (Entry entry : Entry.of(task)) {
      Lane lane = context.memory().lane(entry.lane());
      if (lane == null
          ? !(entry.lane() instanceof LaneKey.Line)
          : entry.position().before(lane.gap())) {
        return true;
      }
    }
    return false;
  }

  private Step repair(Task suspect) {
    if (!context.load(suspect.key()).done()) {
      return Step.AGAIN;
    }
    if (suspect.equals(context.get(suspect.key()))) {
      context.memory().apply(suspect);
      RunningAttempt attempt = context.memory().running().of(suspect.key());
      if (attempt != null) {
        links.tell(attempt.queue().pool(), new AttemptChange.Live(attempt, null));
      }
      context
          .observer()
          .repaired(
              "task "
                  + Names.quote(suspect.key().id())
                  + " of tenant "
                  + suspect.key().tenant()
                  + " was missing from an index");
    }
    return Step.DONE;
  }

  private void nextBucket() {
    bucket = (bucket + 1) % tables.buckets();
    after = null;
    urgentBuckets = Math.max(0, urgentBuckets - 1);
  }
}
