package dev.scheduler.core.partition.flow;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.Tally;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.query.FlowCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads some members of a wait with their ends, as many at a time as memory has room for. */
final class RollReader {
  private static final long MOST_BYTES = 2 << 20;
  private static final int READ_AHEAD = 200;

  private final FlowContext context;
  private final FlowCall.Roll roll;
  private final Consumer<FlowCall.Members> reply;
  private final List<FlowCall.Member> found = new ArrayList<>();
  private @Nullable Gathering gathering;
  private @Nullable Tally tally;
  private List<TaskKey> page = List.of();
  private int pageNumber = -1;
  private int index;
  private long bytes;

  RollReader(FlowContext context, FlowCall.Roll roll, Consumer<FlowCall.Members> reply) {
    this.context = context;
    this.roll = roll;
    this.reply = reply;
    index = roll.from();
  }

  Step run() {
    if (gathering == null) {
      if (!context.has(roll.task())) {
        return Step.AGAIN;
      }
      Task task = context.memory().task(roll.task());
      FlowState flow = task == null ? FlowState.NONE : task.flowOrNone();
      gathering = roll.step() == null ? flow.awaited() : flow.gathering(roll.step());
      if (gathering == null) {
        return answer(FlowCall.Members.NONE);
      }
    }
    if (tally == null && gathering.size() > 0) {
      TaskKey key = Notes.tally(roll.task(), gathering.number());
      if (!context.has(key)) {
        return Step.AGAIN;
      }
      tally = Gatherings.tally(context, key);
    }
    if (tally == null || tally.closed()) {
      return answer(
          new FlowCall.Members(gathering, 0, 0, List.of(), gathering.size(), gathering.size() > 0));
    }
    return read(gathering, tally);
  }

  private Step read(Gathering wait, Tally ends) {
    for (; ; index++) {
      index = roll.step() == null ? ends.nextOpen(index) : Math.min(index, wait.size());
      if (index == wait.size() || found.size() == roll.limit() || bytes >= MOST_BYTES) {
        return answer(
            new FlowCall.Members(wait, ends.succeeded(), ends.failed(), found, index, false));
      }
      TaskKey input = ends.hasEnded(index) ? input(wait, index) : null;
      if (!hasPage(wait) || (input != null && !context.has(input))) {
        int last = Math.min(wait.size(), index + Math.min(READ_AHEAD, roll.limit() - found.size()));
        for (int ahead = index; roll.step() != null && ahead < last; ahead++) {
          if (ends.hasEnded(ahead)) {
            context.loader().hasOrReadsAhead(input(wait, ahead));
          }
        }
        return Step.AGAIN;
      }
      Bytes end = input == null ? null : context.note(input);
      if (page.isEmpty() || (input != null && end == null)) {
        return answer(
            new FlowCall.Members(
                wait, ends.succeeded(), ends.failed(), List.of(), wait.size(), true));
      }
      bytes += end == null ? 0 : end.length();
      found.add(
          new FlowCall.Member(
              index,
              page.get(index % Tally.ROLL_PAGE),
              end == null ? null : Ending.read(new ByteReader(end))));
    }
  }

  private boolean hasPage(Gathering wait) {
    int wanted = index / Tally.ROLL_PAGE;
    if (wanted != pageNumber) {
      TaskKey key = Notes.roll(roll.task(), wait.number(), wanted);
      if (!context.has(key)) {
        return false;
      }
      page = Gatherings.page(context, key);
      pageNumber = wanted;
    }
    return true;
  }

  private TaskKey input(Gathering wait, int member) {
    return Notes.input(roll.task(), wait.number(), member);
  }

  private Step answer(FlowCall.Members members) {
    if (roll.step() == null) {
      reply.accept(members);
    } else {
      context.journal().afterCommit(() -> reply.accept(members));
    }
    return Step.DONE;
  }
}
