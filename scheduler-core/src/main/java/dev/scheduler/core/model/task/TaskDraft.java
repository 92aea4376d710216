package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task while one step of its life changes it. */
final class TaskDraft {
  private static final int HISTORY_ENTRIES = 40;
  private static final int DETAIL_CHARS = 200;

  final TaskKey key;
  TaskSpec spec;
  State state = State.WAITING;
  long serial;
  long dueAtMs;
  Task.Placement placement = Task.Placement.DUE;
  boolean holdsKey;
  int attempts;
  @Nullable Attempt attempt;
  @Nullable TaskSpec next;
  @Nullable Bytes result;
  @Nullable String error;
  @Nullable Position firstPlace;
  FlowState flow = FlowState.NONE;
  private final List<HistoryEntry> history;

  TaskDraft(TaskKey key, TaskSpec spec) {
    this.key = key;
    this.spec = spec;
    history = new ArrayList<>(1);
  }

  TaskDraft(Task task) {
    key = task.key();
    spec = task.spec();
    state = task.state();
    serial = task.serial();
    dueAtMs = task.dueAtMs();
    placement = task.placement();
    holdsKey = task.holdsKey();
    attempts = task.attempts();
    attempt = task.attempt();
    next = task.next();
    result = task.result();
    error = task.error();
    firstPlace = task.firstPlace();
    flow = task.flowOrNone();
    history = new ArrayList<>(task.history().size() + 1);
    history.addAll(task.history());
  }

  /** The start of a text, not cut inside a character. */
  static String brief(String text) {
    if (text.length() <= DETAIL_CHARS) {
      return text;
    }
    int end =
        Character.isHighSurrogate(text.charAt(DETAIL_CHARS - 1)) ? DETAIL_CHARS - 1 : DETAIL_CHARS;
    return text.substring(0, end) + "…";
  }

  /**
   * Keeps the first entry and the newest. A run of duplicates takes one, so it evicts no others.
   */
  void note(HistoryEntry entry) {
    int last = history.size() - 1;
    if (entry.event() == Event.DUPLICATE
        && last >= 0
        && history.get(last).event() == Event.DUPLICATE) {
      history.remove(last);
    } else if (history.size() == HISTORY_ENTRIES) {
      history.remove(1);
    }
    history.add(entry);
  }

  Task build() {
    return new Task(
        key,
        spec,
        state,
        serial,
        dueAtMs,
        placement,
        holdsKey,
        attempts,
        attempt,
        next,
        result,
        error,
        history,
        firstPlace,
        flow.none() ? null : flow);
  }
}
