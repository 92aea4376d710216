package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.BulkAction;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Status;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/**
 * An operator who cancels all tasks of one ordering key and then retries them, a few in each call.
 * Each action must reach each task once, in the order of the key.
 */
final class BulkActions {
  private static final String TENANT = "acme";
  private static final String ORDERING_KEY = "account";
  private static final long LONGEST_FINISH_MS = 300_000;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final Workload workload;
  private final List<TaskKey> keys;
  private final Deque<TaskKey> uncancelled = new ArrayDeque<>();
  private final Deque<TaskKey> unretried = new ArrayDeque<>();
  private boolean finished;

  BulkActions(World world, Cluster cluster, Workload workload) {
    this.world = world;
    this.cluster = cluster;
    this.workload = workload;
    timeline = world.timeline();
    keys =
        IntStream.range(0, 12)
            .mapToObj(i -> new TaskKey(TENANT, ORDERING_KEY, "entry-" + i))
            .toList();
    world.model().onStep(this::judge);
  }

  /** Only format 2 keeps the order, so it waits for that. */
  void start() {
    timeline.after(world.format().untilKnownMs() + timeline.upTo(20_000), this::submit);
  }

  void finish() {
    long limitMs = timeline.nowMs() + LONGEST_FINISH_MS;
    while (!finished) {
      timeline.check(timeline.nowMs() < limitMs, "no progress on a bulk action");
      timeline.runFor(2_000);
    }
  }

  /** Sends the tasks, and again those that Kafka may have lost. */
  private void submit() {
    List<TaskKey> missing = keys.stream().filter(key -> world.model().get(key) == null).toList();
    if (!missing.isEmpty()) {
      missing.forEach(
          key ->
              workload.park(key, timeline.nowMs() - 100_000 - 1_000L * timeline.upTo(3), "mail"));
      timeline.after(5_000, this::submit);
      return;
    }
    keys.stream()
        .map(world.model()::get)
        .sorted(Comparator.comparing(Position::byRunAt))
        .map(Task::key)
        .forEach(uncancelled::add);
    unretried.addAll(uncancelled);
    world.model().cancelAsked.addAll(keys);
    world.model().retryAsked.addAll(keys);
    call(Action.CANCEL, ListCursor.START);
  }

  private void call(Action action, ListCursor from) {
    Filter filter =
        new Filter(
            action == Action.CANCEL
                ? Set.of(Status.READY, Status.SCHEDULED)
                : Set.of(Status.CANCELLED),
            TENANT,
            null,
            null,
            ORDERING_KEY,
            Filter.EARLIEST_MS,
            Filter.LATEST_MS,
            timeline.nowMs(),
            null);
    Futures.listen(
        new BulkAction(cluster.partitions(), filter, action, Map.of())
            .run(from, 1 + timeline.upTo(4), false, new FormatGate(FormatGate.NEWEST)),
        done -> timeline.after(timeline.upTo(2_000), () -> goOn(action, done)),
        error -> {
          timeline.check(error instanceof TimeoutException, "a bulk action fails with %s", error);
          timeline.after(500, () -> call(action, from));
        });
  }

  private void goOn(Action action, BulkAction.Done done) {
    if (done.next() != null) {
      call(action, ListCursor.read(done.next().bytes()));
    } else if (action == Action.CANCEL) {
      timeline.check(uncancelled.isEmpty(), "a bulk cancel leaves out %s", uncancelled);
      call(Action.RETRY, ListCursor.START);
    } else {
      timeline.check(unretried.isEmpty(), "a bulk retry leaves out %s", unretried);
      finished = true;
    }
  }

  private void judge(History.Step step) {
    TaskKey key = step.task().key();
    if (keys.contains(key) && (step.event() == Event.CANCELLED || step.event() == Event.RETRIED)) {
      TaskKey next = (step.event() == Event.CANCELLED ? uncancelled : unretried).poll();
      timeline.check(key.equals(next), "G5: %s is %s in bulk before %s", key, step.event(), next);
    }
  }
}
