package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.FinishedTable;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.port.Futures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes all that a partition has of the tenants that are being erased. No other rule makes
 * anything new for them, so one look at memory and one walk of the tables find it all.
 */
final class Eraser {
  private static final int PAGE_KEYS = 200;

  /** It rests between its steps, so that other tenants stay on time. */
  private static final long REST_MS = 20;

  private static final long REST_MS_PER_DELETE = 5;
  private static final int KEYS_PER_REST_MS = 2;
  private static final long LONG_REST_MS = 250;

  private final PartitionContext context;
  private final PoolLinks links;
  private final Publisher publisher;
  private final IdScanner ids;
  private final Budget budget;
  private final Set<TaskKey> doomed = new LinkedHashSet<>();

  /** What to store once nothing is left in {@link #doomed}. */
  private @Nullable ErasureProgress reached;

  /** Whether all that was on its way out at the walk's end has gone. */
  private @Nullable BooleanSupplier sent;

  private Map<String, Long> known = Map.of();
  private long restsUntilSteadyMs;
  private boolean busy;
  private int deleted;

  Eraser(
      PartitionContext context,
      PoolLinks links,
      Publisher publisher,
      IdScanner ids,
      Budget budget) {
    this.context = context;
    this.links = links;
    this.publisher = publisher;
    this.ids = ids;
    this.budget = budget;
  }

  long nextSteadyMs() {
    return restsUntilSteadyMs > context.steadyMs() ? restsUntilSteadyMs : Long.MAX_VALUE;
  }

  void done(Consumer<Map<String, Long>> reply) {
    context
        .pending()
        .forEach(
            List.of(Notes.ERASURE), context::load, () -> context.reply(reply, progress().done()));
  }

  void run() {
    Map<String, Long> erasing = context.tenants().rules().erasing();
    if (!erasing.equals(known)) {
      known = erasing;
      // Attempts come first, so that their workers are told at once.
      Stream.concat(
              context.memory().running().all().stream().map(attempt -> attempt.token().key()),
              context.memory().tasks().map(Task::key))
          .filter(this::suspect)
          .forEach(doomed::add);
    }
    // Until an heir has inherited, its parent erases what its tables have.
    if (erasing.isEmpty() || context.territory().count() == 0) {
      doomed.clear();
    } else if (context.steadyMs() >= restsUntilSteadyMs
        && deleteSome()
        && !busy
        && !leftovers()
        && !context.journal().full()
        && context.load(Notes.ERASURE).done()) {
      advance(erasing);
    }
  }

  /** Whether a split has left rows behind that this walk would not delete. Tidying does. */
  private boolean leftovers() {
    Territory.Stage stage = context.territory().stage();
    return stage == Territory.Stage.SPLIT || stage == Territory.Stage.TIDYING;
  }

  private void advance(Map<String, Long> erasing) {
    ErasureProgress stored = progress();
    ErasureProgress at = reached != null ? reached : stored;
    at = at.stage() == ErasureProgress.Stage.IDLE ? at.begin(erasing) : at;
    reached = null;
    if (!at.equals(stored)) {
      context.memory().apply(Notes.of(Notes.ERASURE, at.bytes()));
    }
    switch (at.stage()) {
      case IDLE -> {}
      case TASKS -> readTasks(at);
      case LOG -> clearLog(at);
      case PAGES -> erasePages(at);
    }
  }

  private void readTasks(ErasureProgress at) {
    await(
        ids.page((int) at.shelf(), at.key().length() == 0 ? IdScanner.START : at.key(), PAGE_KEYS)
            .thenApply(
                page -> {
                  page.keys().stream().filter(this::suspect).forEach(doomed::add);
                  rest(REST_MS + page.keys().size() / KEYS_PER_REST_MS);
                  if (page.next() != null) {
                    return at.at(ErasureProgress.Stage.TASKS, at.shelf(), page.next());
                  }
                  return at.shelf() + 1 < context.state().tasks().buckets()
                      ? at.at(ErasureProgress.Stage.TASKS, at.shelf() + 1, Bytes.EMPTY)
                      : at.at(ErasureProgress.Stage.LOG, 0, Bytes.EMPTY);
                }));
  }

  /**
   * The first checkpoint's snapshot lists the rows to delete, so it takes a second to be rid of
   * that.
   */
  private void clearLog(ErasureProgress at) {
    if (sent == null) {
      long serial = context.state().clock().nextSerial();
      BooleanSupplier published = publisher.caughtUp();
      sent = () -> published.getAsBoolean() && !context.flows().post.owesAnyBefore(serial);
    }
    if (!sent.getAsBoolean()) {
      rest(LONG_REST_MS);
      return;
    }
    sent = null;
    CompletableFuture<ErasureProgress> cleared = new CompletableFuture<>();
    context
        .journal()
        .afterCheckpoint(
            () ->
                context
                    .journal()
                    .afterCheckpoint(
                        () ->
                            cleared.complete(at.at(ErasureProgress.Stage.PAGES, 0, Bytes.EMPTY))));
    await(cleared);
  }

  private void erasePages(ErasureProgress at) {
    await(
        context
            .state()
            .finished()
            .erase(
                new FinishedTable.Place(at.shelf(), at.key()),
                this::erased,
                context.journal().stamp(),
                context.nowMs())
            .thenApply(
                next -> {
                  rest(LONG_REST_MS / 2);
                  return next.map(
                          place -> at.at(ErasureProgress.Stage.PAGES, place.shelf(), place.key()))
                      .orElseGet(at::finish);
                }));
  }

  private void await(CompletableFuture<ErasureProgress> step) {
    busy = true;
    Futures.listen(
        step,
        next -> {
          busy = false;
          reached = next;
        },
        error -> {
          busy = false;
          context.observer().retrying(error);
          rest(LONG_REST_MS);
        });
  }

  /** Returns whether it had nothing to do. */
  private boolean deleteSome() {
    if (doomed.isEmpty()) {
      return true;
    }
    deleted = 0;
    List<TaskKey> gone =
        doomed.stream().limit(Math.min(PAGE_KEYS, budget.roundTasks())).toList().stream()
            .filter(key -> hasRoom() && delete(key).done())
            .toList();
    gone.forEach(doomed::remove);
    rest(gone.isEmpty() ? 0 : REST_MS + deleted * REST_MS_PER_DELETE);
    return false;
  }

  private boolean hasRoom() {
    return !context.journal().full() && context.memory().unsaved().bytes() < budget.intakeBytes();
  }

  private Step delete(TaskKey key) {
    if (!context.load(key).done()) {
      return Step.AGAIN;
    }
    Task task = context.memory().get(key);
    RunningAttempt attempt = context.memory().running().of(key);
    if (task == null || !unwanted(task)) {
      return Step.DONE;
    }
    Task nothing = Task.absent(key, context.state().clock().lastSerial(), null);
    return (task.inLine() && !key.hidden()
            ? context.lines().put(nothing)
            : Step.DONE.thenDo(() -> context.memory().apply(nothing)))
        .thenDo(
            () -> {
              deleted++;
              if (attempt != null) {
                links.tell(
                    attempt.queue().pool(),
                    new AttemptChange.Ended(attempt.token(), attempt.worker(), false));
              }
            });
  }

  private boolean suspect(TaskKey key) {
    return Notes.isLetter(key) || erased(key.tenant());
  }

  /**
   * A postdated letter is about one task. Any other is soon sent, and its receiver drops the
   * tenant's part.
   */
  private boolean unwanted(Task task) {
    if (Notes.isLetter(task.key())) {
      return task.open()
          && task.dueAtMs() > 0
          && context.flows().open(List.of(Notes.content(task))).stream()
              .anyMatch(errand -> erased(errand.task().tenant()));
    }
    return erased(task.key().tenant()) && (task.state() != State.ABSENT || task.flow() != null);
  }

  /** This is asked anew for each delete, since the tenant may have been opened again. */
  private boolean erased(String tenant) {
    return context.tenants().rules().erased(tenant);
  }

  private ErasureProgress progress() {
    Task note = context.get(Notes.ERASURE);
    return note == null || !note.open()
        ? ErasureProgress.NONE
        : ErasureProgress.read(Notes.content(note));
  }

  private void rest(long ms) {
    restsUntilSteadyMs = context.steadyMs() + ms;
  }
}
