package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.partition.tables.FinishedTable;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import dev.scheduler.core.query.Filter;
import java.util.List;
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
  private final long newestSerial;
  private final long oldestSerial;

  FinalScan(PartitionContext context, Call.Scan scan) {
    this.context = context;
    filter = scan.filter();
    oldestSerial = filter.fromMs() * PartitionClock.SERIALS_PER_MS;
    Position from =
        scan.from().max(Candidates.ended(filter.toMs() * PartitionClock.SERIALS_PER_MS - 1));
    newestSerial = -from.atMs();
    shortlist = new Shortlist(from, scan.limit());
  }

  void run(Consumer<Candidates> reply) {
    context
        .memory()
        .tasks()
        .filter(task -> !task.open() && !task.key().timer() && filter.matches(task))
        .forEach(task -> shortlist.add(Candidates.position(task), task.key()));
    List<State> states =
        filter.statuses().stream()
            .map(status -> status.state)
            .filter(State::isFinal)
            .sorted()
            .toList();
    context.watch(
        Futures.each(states, state -> read(state, newestSerial, READS))
            .thenRun(() -> context.reply(reply, shortlist.candidates())));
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
              for (FinishedTable.Page page : pages) {
                for (FinishedTable.Finished task : page.tasks()) {
                  if (task.serial() >= oldestSerial
                      && filter.matches(task.key(), task.pool(), task.type())) {
                    shortlist.add(Candidates.ended(task.serial()), task.key());
                  }
                }
              }
              return pages.isEmpty()
                  ? Futures.done()
                  : read(state, pages.get(pages.size() - 1).firstSerial() - 1, readsLeft - 1);
            });
  }
}
