package dev.scheduler.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The service's rules for tasks and flows, in memory and with a clock that skips. Handlers run on
 * the caller's thread and outside the lock, so they may submit from any thread.
 */
final class TestTasks {
  /** More than any test needs. It ends a flow that goes on for ever with a message, not a hang. */
  private static final int MOST_ATTEMPTS = 200_000;

  private final @Nullable JsonCodec codec;
  private final Function<String, @Nullable Handler> handlers;
  private final boolean retries;
  private final Map<TaskRef, TestTask> tasks = new LinkedHashMap<>();
  private final Map<TaskRef, Map<String, String>> earlySignals = new HashMap<>();
  private volatile Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private long childrenMade;
  private final Set<TaskRef> cancelAllsSeen = new HashSet<>();

  /** A task whose type has no handler stays ready. */
  TestTasks(
      @Nullable JsonCodec codec, Function<String, @Nullable Handler> handlers, boolean retries) {
    this.codec = codec;
    this.handlers = handlers;
    this.retries = retries;
  }

  Instant now() {
    return now;
  }

  synchronized List<TestTask> all() {
    return List.copyOf(tasks.values());
  }

  synchronized void clear() {
    tasks.clear();
    earlySignals.clear();
    cancelAllsSeen.clear();
  }

  /** Adds a task that is due now, whatever its time and its dependencies. */
  synchronized TestTask start(TestAttempt attempt) {
    TestTask task = new TestTask(attempt, now);
    tasks.put(task.record.ref(), task);
    return task;
  }

  synchronized void accept(Task record) {
    TestTask known = tasks.get(record.ref());
    switch (record.op()) {
      case "cancel" -> cancel(known == null ? add(record) : known);
      case "cancel-all" ->
          (cancelAllsSeen.add(record.ref()) ? all().stream() : Stream.<TestTask>empty())
              .filter(
                  task ->
                      task.record.tenant().equals(record.tenant())
                          && task.record.orderingKey().equals(record.orderingKey()))
              .forEach(this::cancel);
      case "signal" ->
          (known == null
                  ? earlySignals.computeIfAbsent(record.ref(), any -> new LinkedHashMap<>())
                  : known.attempt.signals)
              .putIfAbsent(record.signalName().orElseThrow(), record.payloadJson());
      default -> {
        if (known == null) {
          add(record);
        } else if (record.op().equals("replace")) {
          replace(known, record);
        }
      }
    }
  }

  synchronized void cancel(TestTask task) {
    if (task.state.equals("running")) {
      task.cancelAsked = true;
    } else if (!task.isFinal()) {
      end(task, "cancelled");
    }
  }

  /** Gives the task as it is afterwards, or null if it is in no state to be retried. */
  synchronized @Nullable TestTask retry(TestTask task, boolean fresh) {
    if (task.awaitsItsTurn()) {
      task.dueAt = now;
      return task;
    }
    if (!task.isFinal() || task.succeeded() || task.type.isEmpty()) {
      return null;
    }
    // Those that wait for it hear of its first end.
    settleAll();
    TestTask again = add(task.record);
    again.dueAt = now;
    if (!fresh) {
      again.attempt.flow.steps.putAll(task.attempt.steps());
      again.attempt.flow.inputs.putAll(task.attempt.flow.inputs);
      again.attempt.signals.putAll(task.attempt.signals);
      if (task.children.stream().anyMatch(child -> !child.succeeded())) {
        // Its latest wait is repeated, for the children that did not succeed.
        again.wait = task.wait;
        again.attempt.flow.steps.remove(Json.string(task.wait, "step"));
        again.children =
            task.children.stream()
                .map(child -> requireNonNullElse(retry(child, false), child))
                .toList();
        again.state = "suspended";
        again.after = List.of();
        again.dueAt = Instant.MAX;
      }
    }
    return again;
  }

  /** Runs what falls due up to a time, and stops early once the condition holds. */
  void runUntil(Instant limit, BooleanSupplier done) {
    int attempts = 0;
    for (boolean goingOn = true; goingOn; ) {
      // Waits end first, since that may be what makes the condition hold.
      settleAll();
      if (done.getAsBoolean()) {
        return;
      }
      List<TestTask> due = due();
      attempts += due.size();
      if (attempts > MOST_ATTEMPTS) {
        throw new IllegalStateException(
            "tasks go on for ever; skip a bounded time, and do not run to the end");
      }
      due.forEach(this::run);
      goingOn = !due.isEmpty() || (!done.getAsBoolean() && skipTowards(limit));
    }
  }

  private TestTask add(Task record) {
    TestTask task =
        new TestTask(
            TestAttempt.of(record, codec),
            record.runAt().orElse(now.plus(record.delay().orElse(Duration.ZERO))));
    task.after = record.after();
    task.state = task.after.isEmpty() ? "scheduled" : "suspended";
    task.attempt.signals.putAll(requireNonNullElse(earlySignals.remove(record.ref()), Map.of()));
    tasks.remove(record.ref()); // It goes to the end of the order of arrival.
    tasks.put(record.ref(), task);
    return task;
  }

  private void replace(TestTask known, Task record) {
    if (record.revision().orElse(Long.MAX_VALUE) <= known.record.revision().orElse(-1L)) {
      return;
    }
    if (known.state.equals("running")) {
      known.replacement = record;
    } else {
      renew(known, record);
    }
  }

  /** Puts a new version in a task's place, also for the parent that waits for it. */
  private void renew(TestTask old, Task record) {
    old.made.forEach(this::cancel);
    TestTask renewed = add(record);
    renewed.parent = old.parent;
    for (TestTask other : tasks.values()) {
      other.made.replaceAll(child -> child == old ? renewed : child);
      if (!old.isFinal() && other.children.contains(old)) {
        other.children =
            other.children.stream().map(child -> child == old ? renewed : child).toList();
      }
    }
    old.state = "cancelled";
  }

  private void end(TestTask task, String state) {
    task.state = state;
    task.made.forEach(this::cancel);
  }

  /** Ends the waits whose cause has come. */
  private synchronized void settleAll() {
    for (boolean changed = true; changed; ) {
      changed = false;
      for (TestTask task : tasks.values()) {
        changed |= settle(task);
      }
    }
  }

  /** The tasks that may start. */
  private synchronized List<TestTask> due() {
    settleAll();
    Map<Object, TestTask> heads = new LinkedHashMap<>();
    for (TestTask task : tasks.values()) {
      if (!task.isFinal() && task.after.isEmpty()) {
        Object line =
            task.record
                .orderingKey()
                .<Object>map(key -> List.of(task.record.tenant(), key))
                .orElse(task);
        heads.merge(
            line,
            task,
            (first, next) ->
                next.holdsKey || (!first.holdsKey && next.runAt.isBefore(first.runAt))
                    ? next
                    : first);
      }
    }
    return heads.values().stream()
        .filter(
            task ->
                task.awaitsItsTurn()
                    && !task.dueAt.isAfter(now)
                    && handlers.apply(task.type) != null)
        .sorted(
            Comparator.comparing((TestTask task) -> -task.record.priority())
                .thenComparing(task -> task.dueAt))
        .toList();
  }

  private boolean settle(TestTask task) {
    if (task.isFinal() || task.state.equals("running")) {
      return false;
    }
    if (task.expiresAt.isBefore(now)) {
      end(task, "expired");
      return true;
    }
    return task.state.equals("suspended")
        && (task.after.isEmpty() ? endWait(task) : passDependencies(task));
  }

  private boolean passDependencies(TestTask task) {
    List<TestTask> ended =
        task.after.stream()
            .map(tasks::get)
            .filter(other -> other != null && other.isFinal())
            .toList();
    Optional<TestTask> failed = ended.stream().filter(other -> !other.succeeded()).findFirst();
    if (failed.isPresent()) {
      task.error = "its dependency " + failed.get().record.id() + " is " + failed.get().state;
      end(task, "cancelled");
    } else if (ended.size() == task.after.size()) {
      task.attempt.flow.inputs.put("after", inputs(ended));
      task.after = List.of();
      task.state = "scheduled";
    }
    return !task.state.equals("suspended");
  }

  private boolean endWait(TestTask task) {
    String step = requireNonNull(Json.string(task.wait, "step"));
    List<String> named =
        Json.items(task.wait.getOrDefault("signals", "[]")).stream().map(Json::unquote).toList();
    Optional<String> signal =
        task.attempt.signals.keySet().stream().filter(named::contains).findFirst();
    String cause;
    if (task.wait.containsKey("children") && task.children.stream().allMatch(TestTask::isFinal)) {
      long succeeded = task.children.stream().filter(TestTask::succeeded).count();
      cause =
          "{\"by\":\"tasks\",\"succeeded\":%s,\"failed\":%s}"
              .formatted(succeeded, task.children.size() - succeeded);
    } else if (signal.isPresent()) {
      cause =
          "{\"by\":\"signal\",\"signal\":%s,\"payload\":%s}"
              .formatted(Json.quote(signal.get()), task.attempt.signals.get(signal.get()));
    } else if (!task.dueAt.isAfter(now)) {
      cause = "{\"by\":\"time\"}";
      task.made.forEach(this::cancel);
    } else {
      return false;
    }
    if (task.wait.containsKey("children")) {
      task.attempt.flow.inputs.put(step, inputs(task.children));
    }
    task.attempt.flow.steps.put(step, cause);
    task.state = "scheduled";
    task.dueAt = now;
    task.attempts = 0;
    return true;
  }

  private List<String> inputs(List<TestTask> others) {
    return others.stream().map(other -> other.toJson(now)).toList();
  }

  /**
   * Moves the clock to the next time at which something happens. Returns false if there is none.
   */
  private synchronized boolean skipTowards(Instant limit) {
    Optional<Instant> next =
        tasks.values().stream()
            .filter(task -> !task.isFinal())
            .flatMap(
                task ->
                    Stream.of(
                        task.dueAt,
                        task.expiresAt.equals(Instant.MAX)
                            ? Instant.MAX
                            : task.expiresAt.plusMillis(1)))
            .filter(time -> time.isAfter(now) && !time.isAfter(limit) && !time.equals(Instant.MAX))
            .min(Comparator.naturalOrder());
    now = next.orElse(limit.equals(Instant.MAX) || limit.isBefore(now) ? now : limit);
    return next.isPresent();
  }

  private void run(TestTask task) {
    synchronized (this) {
      // A handler that ran before it may have cancelled it.
      if (!task.awaitsItsTurn()) {
        return;
      }
      task.state = "running";
      task.holdsKey = true;
      task.attempts++;
    }
    if (retries || task.last != null) {
      task.attempt.number(task.attempts);
    }
    finish(task, task.attempt.run(requireNonNull(handlers.apply(task.type)), now));
  }

  private synchronized void finish(TestTask task, Result result) {
    task.last = result;
    task.error = result.error().orElse(null);
    Outcome outcome = result.outcome();
    if (task.replacement != null) {
      renew(task, task.replacement);
    } else if (outcome == Outcome.SUCCEEDED) {
      end(task, "succeeded");
    } else if (task.cancelAsked) {
      end(task, "cancelled");
    } else if (outcome == Outcome.SUSPENDED) {
      suspend(task, Json.fields(result.waitJson().orElseThrow()));
    } else if (retries && outcome == Outcome.RELEASED) {
      task.attempts--;
      task.state = "scheduled";
      // Time must pass, or a handler that always hands its task back would stop the clock.
      task.dueAt = now.plus(result.retryAfter().orElse(Duration.ofSeconds(1)));
    } else if (retries
        && outcome == Outcome.FAILED
        && task.attempts < task.record.maxAttempts().orElse(10)) {
      task.state = "retrying";
      task.dueAt = now.plus(result.retryAfter().orElse(task.backoff()));
    } else {
      end(task, "dead");
    }
  }

  private void suspend(TestTask task, Map<String, String> wait) {
    task.state = "suspended";
    task.wait = wait;
    task.expiresAt = Instant.MAX;
    String length = Json.string(wait, "for");
    String until = Json.string(wait, "until");
    task.dueAt =
        length != null
            ? now.plus(Forms.readDuration("for", length))
            : until != null ? Forms.readTime("until", until) : Instant.MAX;
    try {
      List<Task> records =
          Json.items(wait.getOrDefault("children", "[]")).stream()
              .map(child -> childRecord(task, child))
              .toList();
      task.children = records.stream().map(record -> child(task, record)).toList();
    } catch (IllegalArgumentException invalid) {
      task.error = "its wait is invalid: " + invalid.getMessage();
      end(task, "dead");
    }
  }

  private Task childRecord(TestTask parent, String json) {
    Map<String, String> fields = Json.fields(json);
    fields.putIfAbsent("id", Json.quote("child-" + ++childrenMade));
    fields.putIfAbsent("pool", Json.quote(parent.record.pool()));
    fields.putIfAbsent("priority", Integer.toString(parent.record.priority()));
    parent
        .record
        .traceparent()
        .ifPresent(trace -> fields.putIfAbsent("traceparent", Json.quote(trace)));
    fields.put("tenant", Json.quote(parent.record.tenant()));
    Task record = Task.fromJson(Json.withFields("{}", fields));
    for (TestTask above = parent; above != null; above = above.parent) {
      if (record.orderingKey().isPresent()
          && record.orderingKey().equals(above.record.orderingKey())) {
        throw new IllegalArgumentException(
            "a child needs the ordering key that task " + above.record.id() + " holds");
      }
    }
    return record;
  }

  private TestTask child(TestTask parent, Task record) {
    TestTask child = tasks.get(record.ref());
    if (child == null) {
      child = add(record);
      child.parent = parent;
      parent.made.add(child);
    }
    return child;
  }
}
