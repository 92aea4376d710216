package dev.scheduler.client;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@link TestTasks} knows of one task. */
final class TestTask {
  private static final Set<String> FINAL = Set.of("succeeded", "dead", "cancelled", "expired");

  final Task record;
  final TestAttempt attempt;
  final String type;

  /** As the service has it, but {@code scheduled} also once it is due. */
  String state = "scheduled";

  final Instant runAt;

  /** When its next attempt may start, or while it is suspended, when its wait runs out. */
  Instant dueAt;

  Instant expiresAt;
  int attempts;
  boolean holdsKey;
  boolean cancelAsked;
  @Nullable Result last;
  @Nullable String error;
  @Nullable TestTask parent;

  /** The dependencies that it has yet to pass. */
  List<TaskRef> after = List.of();

  /** The fields of the wait that it is in, or none. */
  Map<String, String> wait = Map.of();

  /** The children of that wait, and those of them that it made. */
  List<TestTask> children = List.of();

  final List<TestTask> made = new ArrayList<>();

  /** The version that runs after the attempt that is running. */
  @Nullable Task replacement;

  TestTask(TestAttempt attempt, Instant runAt) {
    this.attempt = attempt;
    this.record = attempt.task();
    this.type = record.type().orElse("");
    this.runAt = runAt;
    this.dueAt = runAt;
    this.expiresAt = record.expireAfter().map(runAt::plus).orElse(Instant.MAX);
  }

  boolean isFinal() {
    return FINAL.contains(state);
  }

  boolean succeeded() {
    return state.equals("succeeded");
  }

  boolean awaitsItsTurn() {
    return state.equals("scheduled") || state.equals("retrying");
  }

  /** The pause after its latest failure, without the service's jitter. */
  Duration backoff() {
    Duration most = record.maxBackoff().orElse(Duration.ofHours(1));
    Duration pause = record.backoff().orElse(Duration.ofSeconds(1));
    for (int failure = 1; failure < attempts && pause.compareTo(most) < 0; failure++) {
      pause = pause.multipliedBy(2);
    }
    return pause.compareTo(most) < 0 ? pause : most;
  }

  String stateAt(Instant now) {
    return state.equals("scheduled") && !dueAt.isAfter(now) ? "ready" : state;
  }

  /** As {@code GET} gives it, which serves as an input too. */
  String toJson(Instant now) {
    Map<String, String> more = new LinkedHashMap<>();
    more.put("tenant", Json.quote(record.tenant()));
    more.put("pool", Json.quote(record.pool()));
    more.put("runAt", Json.quote(runAt.toString()));
    more.put("state", Json.quote(stateAt(now)));
    more.put("attempts", Integer.toString(attempts));
    more.put("result", last == null ? "null" : last.json().orElse("null"));
    more.put("error", error == null ? "null" : Json.quote(error));
    more.put("steps", Json.withFields("{}", attempt.steps()));
    more.put("progress", attempt.progress().orElse("null"));
    return Json.withFields(record.toJson(), more);
  }
}
