package dev.scheduler.core.partition.flow;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.query.Answer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The callers that wait for a task to be final. Nothing of them is stored: they call again. */
public final class EndCallers {
  private record Caller(BooleanSupplier waits, Consumer<Answer> reply) {}

  private final Journal journal;
  private final Map<TaskKey, List<Caller>> callers = new LinkedHashMap<>();

  EndCallers(Journal journal) {
    this.journal = journal;
  }

  /** The task must be open as of now. */
  public void add(TaskKey key, BooleanSupplier waits, Consumer<Answer> reply) {
    callers.computeIfAbsent(key, any -> new ArrayList<>()).add(new Caller(waits, reply));
  }

  void ended(Task task) {
    List<Caller> waiting = callers.isEmpty() ? null : callers.remove(task.key());
    if (waiting != null) {
      journal.afterCommit(
          () -> waiting.forEach(caller -> caller.reply().accept(new Answer.Found(task, true))));
    }
  }

  void forgetGone() {
    callers.values().forEach(some -> some.removeIf(caller -> !caller.waits().getAsBoolean()));
    callers.values().removeIf(List::isEmpty);
  }
}
