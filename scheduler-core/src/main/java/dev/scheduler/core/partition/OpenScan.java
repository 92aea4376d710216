package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Finds a list's open tasks in the lanes and among the running attempts. */
final class OpenScan {
  private static final int LANES_AT_ONCE = 16;

  /** Bounds one scan where there are very many queues. */
  private static final int LANE_READS = 2_048;

  /** The stretch of a lane that the filter allows. */
  private record Stretch(Lane lane, Position from, Position to) {}

  private final PartitionContext context;
  private final Call.Scan scan;
  private final Filter filter;
  private final Shortlist shortlist;

  OpenScan(PartitionContext context, Call.Scan scan) {
    this.context = context;
    this.scan = scan;
    filter = scan.filter().forOpenTasks();
    shortlist = new Shortlist(scan.from().max(Position.at(filter.fromMs())), scan.limit());
  }

  void run(Consumer<Candidates> reply) {
    if (filter.statuses().contains(Status.RUNNING)) {
      for (RunningAttempt attempt : context.memory().running().all()) {
        if (filter.matches(attempt.queue())
            && filter.matches(attempt.token().key())
            && attempt.runAtMs() < filter.toMs()) {
          shortlist.add(new Position(attempt.runAtMs(), attempt.serial()), attempt.token().key());
        }
      }
    }
    List<Stretch> stretches = new ArrayList<>();
    Set<String> tenants = new LinkedHashSet<>();
    for (Lane lane : context.memory().lanes()) {
      QueueKey queue = lane.key().listedQueue();
      if (lane.count() > 0 && queue != null && filter.matches(queue)) {
        tenants.add(queue.tenant());
        stretches.add(stretch(lane));
      }
    }
    String orderingKey = filter.orderingKey();
    if (orderingKey == null) {
      read(stretches, reply);
      return;
    }
    // One key's tasks are in its line, which is far shorter than their queues may be. But those
    // that wait for dependencies have yet to join it.
    stretches.removeIf(
        stretch -> !(stretch.lane().key() instanceof LaneKey.Parked parked && parked.suspended()));
    context
        .pending()
        .forEach(
            tenants,
            tenant -> addLine(new LaneKey.Line(tenant, orderingKey), stretches),
            () -> read(stretches, reply));
  }

  private Step addLine(LaneKey.Line key, List<Stretch> stretches) {
    Lane line = context.loader().line(key);
    if (line != null && line.head() != null) {
      shortlist.add(
          line.head().position(), new TaskKey(key.tenant(), key.orderingKey(), line.head().id()));
      stretches.add(stretch(line));
    }
    return line == null ? Step.AGAIN : Step.DONE;
  }

  private Stretch stretch(Lane lane) {
    long fromMs = filter.fromMs();
    long toMs = filter.toMs();
    if (lane.key() instanceof LaneKey.Retrying) {
      toMs = filter.statuses().contains(Status.RETRYING) ? toMs : fromMs;
    } else if (lane.key() instanceof LaneKey.Parked parked) {
      Set<Status> listed =
          parked.suspended() ? Set.of(Status.SUSPENDED) : Set.of(Status.READY, Status.SCHEDULED);
      toMs = Collections.disjoint(filter.statuses(), listed) ? fromMs : toMs;
    } else {
      fromMs =
          filter.statuses().contains(Status.READY) ? fromMs : Math.max(fromMs, filter.nowMs() + 1);
      toMs =
          filter.statuses().contains(Status.SCHEDULED) ? toMs : Math.min(toMs, filter.nowMs() + 1);
    }
    toMs = Math.min(toMs, lane.state().ceilingMs() + 1);
    return new Stretch(
        lane, scan.from().max(Position.at(fromMs)).max(lane.floor()), Position.at(toMs));
  }

  private void read(List<Stretch> stretches, Consumer<Candidates> reply) {
    stretches.removeIf(stretch -> !stretch.from().before(stretch.to()));
    stretches.sort(Comparator.comparing(Stretch::from));
    context.watch(
        readFrom(stretches, 0, 0).thenRun(() -> context.reply(reply, shortlist.candidates())));
  }

  /** Reads the lanes that start earliest, until no other can change the shortlist. */
  private CompletableFuture<Void> readFrom(List<Stretch> stretches, int index, int reads) {
    List<CompletableFuture<Void>> wave = new ArrayList<>();
    int next = index;
    for (; next < stretches.size() && wave.size() < LANES_AT_ONCE; next++) {
      Stretch stretch = stretches.get(next);
      if (reads >= LANE_READS && stretches.get(0).from().before(stretch.from())) {
        shortlist.unreadFrom(stretch.from());
      }
      if (!stretch.from().before(shortlist.next())) {
        break;
      }
      readMemory(stretch);
      Position gap = stretch.from().max(stretch.lane().gap());
      if (gap.before(stretch.to().min(shortlist.next()))) {
        wave.add(
            context
                .state()
                .lanes()
                .scan(stretch.lane().key(), gap, scan.limit())
                .thenAccept(page -> add(stretch, page)));
      }
    }
    int rest = next;
    return wave.isEmpty()
        ? Futures.done()
        : Futures.all(wave).thenCompose(done -> readFrom(stretches, rest, reads + wave.size()));
  }

  private void readMemory(Stretch stretch) {
    NavigableMap<Position, Task> tasks = stretch.lane().cached(stretch.from(), scan.limit());
    List<LaneTables.Hint> hints = new ArrayList<>();
    tasks.forEach(
        (position, task) -> hints.add(new LaneTables.Hint(position, task.key(), task.state())));
    add(
        stretch,
        new LaneTables.Page(
            hints, tasks.size() < scan.limit() ? Position.END : tasks.lastKey().successor()));
  }

  private void add(Stretch stretch, LaneTables.Page page) {
    LaneKey lane = stretch.lane().key();
    for (LaneTables.Hint hint : page.hints()) {
      if (lists(lane, hint.state())
          && filter.matches(hint.key())
          && context.territory().has(hint.key())
          && hint.position().before(stretch.to())) {
        shortlist.add(hint.position(), hint.key());
      }
    }
    if (page.next().before(stretch.to())) {
      shortlist.unreadFrom(page.next());
    }
  }

  /** A task that is due at another time than its runAt is listed from a lane of its own. */
  private static boolean lists(LaneKey lane, State state) {
    return state == State.WAITING
        || !(lane instanceof LaneKey.Due || lane instanceof LaneKey.Behind);
  }
}
