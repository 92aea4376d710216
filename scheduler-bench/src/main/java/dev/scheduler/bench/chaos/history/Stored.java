package dev.scheduler.bench.chaos.history;

import java.util.List;
import java.util.Set;

/**
 * A task as the service gave it back.
 *
 * @param asked when the call began, so the answer must show all that was confirmed before then
 * @param state {@link #ABSENT} for 404
 * @param dueAt when its next attempt may start
 */
public record Stored(
    long asked, String state, String payload, String result, long dueAt, List<Entry> history) {
  public static final String ABSENT = "absent";

  private static final Set<String> OPEN = Set.of("scheduled", "ready", "running", "retrying");

  /** An entry of the task's history. Its time is by the clock of its instance. */
  public record Entry(
      long at, String event, String instance, int attempt, String worker, String detail) {}

  public static Stored absent(long asked) {
    return new Stored(asked, ABSENT, "", "", 0, List.of());
  }

  public boolean is(String name) {
    return state.equals(name);
  }

  public boolean open() {
    return OPEN.contains(state);
  }

  public List<Entry> entries(String event) {
    return history.stream().filter(entry -> entry.event().equals(event)).toList();
  }
}
