package dev.scheduler.core.partition.memory;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A partition's live attempts, by task and by deadline. */
public final class RunningAttempts {
  private final Map<TaskKey, RunningAttempt> byTask = new LinkedHashMap<>();
  private final NavigableSet<RunningAttempt> byDeadline =
      new TreeSet<>(
          Comparator.comparingLong(RunningAttempt::deadlineMs)
              .thenComparingLong(RunningAttempt::serial));

  /** The attempt that a token names, if it is live. */
  public @Nullable RunningAttempt get(Token token) {
    RunningAttempt attempt = byTask.get(token.key());
    return attempt != null && attempt.token().secret() == token.secret() ? attempt : null;
  }

  public @Nullable RunningAttempt of(TaskKey key) {
    return byTask.get(key);
  }

  /** All of them, the earliest deadline first. */
  public Collection<RunningAttempt> all() {
    return byDeadline;
  }

  public List<RunningAttempt> overdue(long nowMs) {
    return byDeadline.isEmpty() || byDeadline.first().deadlineMs() > nowMs
        ? List.of()
        : byDeadline.stream().takeWhile(attempt -> attempt.deadlineMs() <= nowMs).toList();
  }

  public void put(RunningAttempt attempt) {
    remove(attempt.token().key());
    byTask.put(attempt.token().key(), attempt);
    byDeadline.add(attempt);
  }

  public void remove(TaskKey key) {
    RunningAttempt attempt = byTask.remove(key);
    if (attempt != null) {
      byDeadline.remove(attempt);
    }
  }
}
