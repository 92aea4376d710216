package dev.scheduler.core.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Writes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Walks a parent's stored tasks at a given rate: before its split to have the heir's ones copied,
 * and after it to delete their rows. Its place is in the log, so a successor goes on from there.
 */
final class GrowthWalk {
  private static final int PAGE_KEYS = 200;
  private static final long PAGE_LARGE_BYTES = 1 << 20;
  private static final long REST_AFTER_FAILURE_MS = 500;

  private final PartitionContext context;
  private final Territory territory;
  private final Store store;
  private final IdScanner ids;
  private final Budget budget;
  private final Set<TaskKey> uncopied = new LinkedHashSet<>();

  /** The page that has been read. The walk passes it once nothing is left in {@link #uncopied}. */
  private IdScanner.@Nullable Page page;

  private boolean lookedAtMemory;
  private boolean busy;
  private int rate;
  private long restsUntilSteadyMs;

  GrowthWalk(PartitionContext context, Store store, IdScanner ids, Budget budget) {
    this.store = store;
    this.context = context;
    this.ids = ids;
    this.budget = budget;
    territory = context.territory();
  }

  /** Lets it look at so many tasks a second. A new owner waits until it is told. */
  void pace(int tasksPerSecond) {
    rate = tasksPerSecond;
  }

  int percent() {
    return switch (territory.stage()) {
      case COPYING, TIDYING -> 100 * territory.bucket() / context.state().tasks().buckets();
      case SPLIT -> 0;
      case WHOLE, COPIED -> 100;
    };
  }

  long nextSteadyMs() {
    return restsUntilSteadyMs > context.steadyMs() ? restsUntilSteadyMs : Long.MAX_VALUE;
  }

  void run() {
    if (rate == 0 || busy || !walking()) {
      return;
    }
    if (territory.copying() && !lookedAtMemory) {
      // These come first, since one of them may reach the tables behind the walk.
      lookedAtMemory = true;
      context.memory().unsavedOfHeir().forEach(changed -> uncopied.add(changed.task().key()));
    }
    uncopied.removeIf(key -> hasRoom() && copy(key).done());
    if (!uncopied.isEmpty()) {
      return;
    }
    if (page != null) {
      pass(page.next());
      page = null;
    }
    if (walking() && context.steadyMs() >= restsUntilSteadyMs) {
      read();
    }
  }

  private boolean walking() {
    return territory.stage() == Territory.Stage.COPYING
        || territory.stage() == Territory.Stage.TIDYING;
  }

  private void pass(@Nullable Bytes next) {
    if (next != null) {
      territory.walkedTo(territory.bucket(), next);
    } else if (territory.bucket() + 1 < context.state().tasks().buckets()) {
      territory.walkedTo(territory.bucket() + 1, IdScanner.START);
    } else {
      territory.enter(territory.copying() ? Territory.Stage.COPIED : Territory.Stage.WHOLE);
      lookedAtMemory = false;
    }
  }

  private void read() {
    busy = true;
    long beganMs = context.steadyMs();
    Futures.listen(
        ids.page(
                territory.bucket(),
                territory.from(),
                Math.min(PAGE_KEYS, Math.min(rate, budget.roundTasks())))
            .thenCompose(read -> territory.copying() ? completedFuture(read) : tidy(read)),
        read -> {
          busy = false;
          page = read;
          read.keys().stream().filter(territory::bequeaths).forEach(uncopied::add);
          restsUntilSteadyMs = beganMs + 1_000L * read.keys().size() / rate;
        },
        error -> {
          busy = false;
          context.observer().retrying(error);
          restsUntilSteadyMs = context.steadyMs() + REST_AFTER_FAILURE_MS;
        });
  }

  /** It leaves intake a part of the room for what is unsaved. */
  private boolean hasRoom() {
    return !context.journal().full()
        && context.memory().unsaved().bytes() < budget.intakeBytes() / 4 * 3;
  }

  private Step copy(TaskKey key) {
    if (!context.load(key).done()) {
      return Step.AGAIN;
    }
    Task task = context.memory().get(key);
    if (task != null && key.ordered() && task.inLine()) {
      Lane line = context.loader().line(LaneKey.Line.of(key));
      if (line == null) {
        return Step.AGAIN;
      }
      context.memory().copy(line);
    }
    context.memory().copy(key);
    return Step.DONE;
  }

  /**
   * Deletes the heir's tasks of a page, and gives the part of it that is done. No rule writes these
   * rows again, so this needs no commit. A row of {@code tasks} goes last, since it leads to the
   * rest.
   */
  private CompletableFuture<IdScanner.Page> tidy(IdScanner.Page read) {
    TaskTables tables = context.state().tasks();
    List<TaskKey> others = read.keys().stream().filter(key -> !territory.has(key)).toList();
    return tables
        .getRows(others, TaskTables.LargeRoom.of(PAGE_LARGE_BYTES))
        .thenCompose(
            found -> {
              List<TaskKey> whole =
                  others.stream()
                      .takeWhile(key -> !(found.get(key) instanceof TaskTables.Found.Deferred))
                      .toList();
              Writes entries = new Writes();
              Writes rows = new Writes();
              for (TaskKey key : whole) {
                deleteAllButRow(entries, key, found.get(key));
                tables.delete(rows, key);
              }
              IdScanner.Page done =
                  whole.size() == others.size()
                      ? read
                      : new IdScanner.Page(read.keys(), IdScanner.at(others.get(whole.size())));
              long stamp = context.journal().stamp();
              return entries
                  .send(store, stamp)
                  .thenCompose(sent -> rows.send(store, stamp))
                  .thenApply(sent -> done);
            });
  }

  private void deleteAllButRow(Writes writes, TaskKey key, TaskTables.@Nullable Found row) {
    PartitionState state = context.state();
    if (row instanceof TaskTables.Found.Present present) {
      Entry.of(present.task())
          .forEach(entry -> state.lanes().delete(writes, entry.lane(), entry.position()));
    }
    if (!(row instanceof TaskTables.Found.Present present) || present.large()) {
      state.tasks().deleteLarge(writes, key);
    }
    if (key.ordered()
        && (!(row instanceof TaskTables.Found.Present present) || present.task().inLine())) {
      state.lanes().putLine(writes, LaneKey.Line.of(key), LaneState.EMPTY);
    }
    state.schedules().put(writes, List.of(Task.absent(key, 0, null)));
  }
}
