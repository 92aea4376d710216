package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.port.Futures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * The Sweeper's work in a partition: walks the stored tasks a page at a time, and puts back in its
 * indexes any open one that they have lost.
 *
 * <p>Tasks change during the reads, so a finding counts only if the task, loaded afresh, is the
 * same.
 */
final class Audit {
  private static final int PAGE_TASKS = 200;
  private static final int MOST_HEADLESS = 1_000;
  private static final long PAGE_LARGE_BYTES = 256 * 1024;

  private final PartitionContext context;
  private final PoolLinks links;
  private final TaskTables tables;
  private final int pageTasks;

  private final IdScanner ids;

  /** Lines that have tasks and no head. The true head may yet turn up in a later page. */
  private final Set<LaneKey.Line> headless = new LinkedHashSet<>();

  private int bucket;
  private Bytes from = IdScanner.START;
  private boolean reading;

  /** How many more buckets to walk without waiting for the Sweeper. */
  private int urgentBuckets;

  Audit(PartitionContext context, PoolLinks links, IdScanner ids, Budget budget, long epoch) {
    this.ids = ids;
    this.context = context;
    this.links = links;
    tables = context.state().tasks();
    pageTasks = Math.min(PAGE_TASKS, budget.roundTasks());
    // Each owner starts elsewhere, or those that last a short while would all check the same tasks.
    bucket = (int) (epoch % tables.buckets());
  }

  /** Something is known to be missing, so all tasks are walked now. */
  void hurry() {
    urgentBuckets = tables.buckets() + 1;
    nextPage();
  }

  /** A line has no head, so all tasks are walked now to find it. */
  void lostHead(LaneKey.Line line) {
    if (headless.size() < MOST_HEADLESS && headless.add(line)) {
      hurry();
    }
  }

  void nextPage() {
    if (reading) {
      return;
    }
    reading = true;
    Futures.listen(
        ids.page(bucket, from, pageTasks).thenCompose(this::check),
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

  private CompletableFuture<Void> check(IdScanner.Page page) {
    List<TaskKey> keys = page.keys();
    return tables
        .get(keys, TaskTables.LargeRoom.of(PAGE_LARGE_BYTES))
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
                seen++;
              }
              Bytes next = seen < keys.size() ? IdScanner.at(keys.get(seen)) : page.next();
              return check(open, open.stream().filter(this::overlooked).collect(Collectors.toSet()))
                  .thenCompose(done -> checkLines(open))
                  .thenRun(
                      () -> {
                        if (next == null) {
                          nextBucket();
                        } else {
                          from = next;
                        }
                      });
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

  /** Loads each task that its line does not know of, which mends the line. */
  private CompletableFuture<Void> checkLines(List<Task> open) {
    List<Task> ordered =
        open.stream().filter(task -> task.key().ordered() && task.inLine()).toList();
    return context
        .state()
        .lanes()
        .getLines(ordered.stream().map(task -> LaneKey.Line.of(task.key())).distinct().toList())
        .thenCompose(
            stored -> {
              List<TaskKey> suspects =
                  ordered.stream()
                      .filter(
                          task -> {
                            LaneKey line = LaneKey.Line.of(task.key());
                            Lane cached = context.memory().lane(line);
                            LaneState state =
                                cached != null
                                    ? cached.state()
                                    : stored.getOrDefault(line, LaneState.EMPTY);
                            return state.head() == null
                                || (task.placement() == Task.Placement.BEHIND
                                    && Position.byRunAt(task).before(state.floor()));
                          })
                      .map(Task::key)
                      .toList();
              CompletableFuture<Void> loaded = new CompletableFuture<>();
              context.pending().forEach(suspects, this::loadWithLine, () -> loaded.complete(null));
              return loaded;
            });
  }

  private Step loadWithLine(TaskKey key) {
    Lane line = context.loader().line(LaneKey.Line.of(key));
    if (!context.load(key).done() || line == null) {
      return Step.AGAIN;
    }
    if (line.head() == null && line.count() > 0) {
      lostHead(LaneKey.Line.of(key));
    }
    return Step.DONE;
  }

  /** A whole walk has found no head of the line in the tables, so it is in memory or has ended. */
  private Step giveHead(LaneKey.Line key) {
    Lane line = context.loader().line(key);
    if (line == null) {
      return Step.AGAIN;
    }
    if (line.head() == null) {
      context
          .memory()
          .tasks()
          .filter(task -> LaneKey.Line.of(task.key()).equals(key))
          .toList()
          .forEach(context.loader()::mendLine);
    }
    return context.lines().promoteFirst(line);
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
    from = IdScanner.START;
    if (urgentBuckets > 0 && --urgentBuckets == 0) {
      context.pending().forEach(List.copyOf(headless), this::giveHead, () -> {});
      headless.clear();
    }
  }
}
