package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.Status;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies a cancel-all. Intake waits for it, so it meets no task that arrived later, and after a
 * crash it is simply done again.
 */
final class KeyCancel {
  private static final int PAGE = 1_000;
  private static final String DETAIL = "by a cancel-all";

  private final PartitionContext context;
  private final TaskCommands commands;

  /** The record that is under way. The one before may have been dropped halfway, by an erasure. */
  private @Nullable TopicPosition current;

  private boolean searched;

  KeyCancel(PartitionContext context, TaskCommands commands) {
    this.context = context;
    this.commands = commands;
  }

  /** Goes on with the record whose turn it is. */
  Step run(Arrivals.Local record) {
    TaskKey mark = record.record().id() == null ? null : Notes.cancelAll(record.key());
    if (mark != null && !context.load(mark).done()) {
      return Step.AGAIN;
    } else if (mark != null && context.get(mark) != null) {
      return Step.DONE;
    }
    if (!record.next().equals(current)) {
      current = record.next();
      search(record, Position.START);
    }
    return !searched
        ? Step.AGAIN
        : cancelLine(record)
            .thenDo(
                () -> {
                  current = null;
                  if (mark != null) {
                    context
                        .memory()
                        .apply(
                            Notes.mark(
                                mark, context.state().clock().nextSerial(), context.nowMs()));
                  }
                });
  }

  /** Tasks that wait for dependencies have yet to join the line. */
  private void search(Arrivals.Local record, Position from) {
    if (!record.next().equals(current)) {
      return;
    }
    TaskKey key = record.key();
    searched =
        from.equals(Position.END)
            || context.memory().lanes().stream()
                .noneMatch(
                    lane ->
                        lane.count() > 0
                            && lane.key() instanceof LaneKey.Parked parked
                            && parked.suspended()
                            && parked.queue().tenant().equals(key.tenant()));
    if (!searched) {
      Filter filter =
          new Filter(
              Set.of(Status.SUSPENDED),
              key.tenant(),
              null,
              null,
              key.orderingKey(),
              Filter.EARLIEST_MS,
              Filter.LATEST_MS,
              context.nowMs(),
              null);
      new OpenScan(context, new Call.Scan(filter, true, from, PAGE, false))
          .run(
              found ->
                  context
                      .pending()
                      .inOrder(
                          List.copyOf(found.tasks().values()),
                          context::prepareChange,
                          one ->
                              context
                                  .load(one)
                                  .then(
                                      () -> {
                                        Task task = context.get(one);
                                        return task == null || !task.open() || task.inLine()
                                            ? Step.DONE
                                            : commands.cancel(task, DETAIL, record.sender());
                                      }),
                          () -> search(record, found.next())));
    }
  }

  /** The head goes last, so that none of the others gets the key and starts. */
  private Step cancelLine(Arrivals.Local record) {
    Lane line = context.loader().line(LaneKey.Line.of(record.key()));
    if (line == null) {
      return Step.AGAIN;
    }
    while (line.count() > 0) {
      context.memory().serve(line);
      Task first = context.journal().full() ? null : context.loader().first(line);
      if (first == null || !commands.cancel(first, DETAIL, record.sender()).done()) {
        return Step.AGAIN;
      }
    }
    if (line.head() == null) {
      return Step.DONE;
    }
    TaskKey key = new TaskKey(record.key().tenant(), record.key().orderingKey(), line.head().id());
    return context
        .load(key)
        .then(
            () -> {
              Task head = context.get(key);
              return head == null || !head.open()
                  ? Step.DONE
                  : commands.cancel(head, DETAIL, record.sender());
            });
  }
}
