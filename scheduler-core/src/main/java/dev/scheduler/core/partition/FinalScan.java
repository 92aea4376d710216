package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.partition.tables.DueIndex;
import dev.scheduler.core.partition.tables.FinishedTable;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import dev.scheduler.core.query.Filter;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Finds a list's final tasks in the finished pages, and among those not yet checkpointed. */
final class FinalScan {
  private static final int PAGES_PER_READ = 16;

  /** Bounds one scan where few of a state's tasks match. */
  private static final int READS = 8;

  private final PartitionContext context;
  private final Filter filter;
  private final Shortlist shortlist;
  private final boolean oldestFirst;
  private final long newestSerial;
  private final long oldestSerial;
  private final int limit;

  FinalScan(PartitionContext context, Call.Scan scan) {
    this.context = context;
    filter = scan.filter();
    long firstSerial = filter.fromMs() * PartitionClock.SERIALS_PER_MS;
    oldestFirst = scan.oldestFirst();
    long lastSerial = filter.toMs() * PartitionClock.SERIALS_PER_MS - 1;
    Position from = scan.from().max(position(oldestFirst ? firstSerial : lastSerial));
    oldestSerial = oldestFirst ? from.atMs() : firstSerial;
    newestSerial = oldestFirst ? lastSerial : -from.atMs();
    limit = scan.limit();
    shortlist = new Shortlist(from, limit);
  }

  void run(Consumer<Candidates> reply) {
    context
        .memory()
        .tasks()
        .filter(
            task ->
                !task.open()
                    && task.state() != State.ABSENT
                    && !task.key().hidden()
                    && filter.matches(task))
        .forEach(task -> shortlist.add(position(task.serial()), task.key()));
    List<State> states =
        filter.statuses().stream()
            .map(status -> status.state)
            .filter(State::isFinal)
            .sorted()
            .toList();
    context.watch(readAll(states).thenRun(() -> context.reply(reply, shortlist.candidates())));
  }

  private CompletableFuture<?> readAll(List<State> states) {
    FinishedTable table = context.state().finished();
    Filter.Due due = filter.due();
    if (oldestFirst) {
      return Futures.each(
          states, state -> readOldestFirst(state, oldestSerial, PAGES_PER_READ, READS));
    } else if (due == null) {
      return Futures.each(states, state -> read(state, newestSerial, READS));
    }
    return table
        .findByDue(
            new DueIndex.Search(
                Set.copyOf(states),
                filter.tenant(),
                filter.type(),
                due.fromMs(),
                due.toMs(),
                oldestSerial,
                newestSerial,
                limit))
        .thenCompose(
            found -> {
              long unindexed =
                  found.isEmpty()
                      ? newestSerial
                      : Math.min(newestSerial, table.byDue.afterSerial());
              NavigableMap<Long, State> ends = found.orElseGet(TreeMap::new);
              if (ends.size() == limit) {
                shortlist.unreadFrom(position(ends.firstKey() - 1));
              }
              return readEnds(ends)
                  .thenCompose(
                      done -> Futures.each(states, state -> read(state, unindexed, READS)));
            });
  }

  /** Reads the page of each of these ends, once. */
  private CompletableFuture<Void> readEnds(NavigableMap<Long, State> ends) {
    Map.Entry<Long, State> newest = ends.lastEntry();
    if (newest == null) {
      return Futures.done();
    }
    return context
        .state()
        .finished()
        .scan(newest.getValue(), newest.getKey(), 1)
        .thenCompose(
            pages -> {
              pages.forEach(
                  page ->
                      add(
                          new FinishedTable.Page(
                              page.firstSerial(),
                              page.tasks().stream()
                                  .filter(task -> ends.remove(task.serial()) != null)
                                  .toList())));
              ends.remove(newest.getKey());
              return readEnds(ends);
            });
  }

  private CompletableFuture<Void> read(State state, long fromSerial, int readsLeft) {
    if (fromSerial < oldestSerial || !Candidates.ended(fromSerial).before(shortlist.next())) {
      return Futures.done();
    }
    if (readsLeft == 0) {
      shortlist.unreadFrom(Candidates.ended(fromSerial));
      return Futures.done();
    }
    return context
        .state()
        .finished()
        .scan(state, fromSerial, PAGES_PER_READ)
        .thenCompose(
            pages -> {
              pages.forEach(this::add);
              return pages.isEmpty()
                  ? Futures.done()
                  : read(state, pages.get(pages.size() - 1).firstSerial() - 1, readsLeft - 1);
            });
  }

  private CompletableFuture<Void> readOldestFirst(
      State state, long fromSerial, int limit, int readsLeft) {
    if (fromSerial > newestSerial || !position(fromSerial).before(shortlist.next())) {
      return Futures.done();
    }
    if (readsLeft <= 0 && fromSerial > oldestSerial) {
      shortlist.unreadFrom(position(fromSerial));
      return Futures.done();
    }
    return context
        .state()
        .finished()
        .scanOldestFirst(state, fromSerial, limit)
        .thenCompose(
            pages -> {
              pages.forEach(this::add);
              if (pages.isEmpty()) {
                return Futures.done();
              }
              long reached = pages.get(pages.size() - 1).firstSerial();
              // Frequent checkpoints cut one span into many pages, and a read must get past them
              // all.
              return reached > fromSerial
                  ? readOldestFirst(state, reached, PAGES_PER_READ, readsLeft - 1)
                  : readOldestFirst(state, fromSerial, 2 * limit, readsLeft);
            });
  }

  private void add(FinishedTable.Page page) {
    for (FinishedTable.Finished task : page.tasks()) {
      if (task.serial() >= oldestSerial
          && task.serial() <= newestSerial
          && filter.matches(task.key(), task.pool(), task.type())) {
        shortlist.add(position(task.serial()), task.key());
      }
    }
  }

  private Position position(long serial) {
    return oldestFirst ? Candidates.endedOldestFirst(serial) : Candidates.ended(serial);
  }
}
