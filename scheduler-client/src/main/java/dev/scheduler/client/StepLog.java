package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's steps, and what of them and of its progress the service does not have yet. That
 * goes with the next report, so a handler works on while the service is away. Safe for many
 * threads.
 */
final class StepLog {
  private static final int MOST_STEPS = 1_000;
  private static final int STEP_BYTES = 64 * 1024;
  private static final int ALL_BYTES = 256 * 1024;
  private static final int PROGRESS_BYTES = 1024;

  /** Progress is sent this long after a change, so a loop may report it at every turn. */
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(250, TimeUnit.MILLISECONDS, Threads::lend);

  private final Attempt attempt;
  private final FlowCalls calls;
  private final Map<String, String> steps;
  private final Set<String> passed = new HashSet<>();
  private final Map<String, String> unsent = new LinkedHashMap<>();
  private @Nullable String unsentProgress;
  private @Nullable String suspension;
  private boolean sendingSoon;
  private boolean over;

  /** Held during a call, so that older progress cannot overtake newer. */
  private final Object sending = new Object();

  StepLog(Attempt attempt, FlowCalls calls, Map<String, String> stored) {
    this.attempt = attempt;
    this.calls = calls;
    steps = new LinkedHashMap<>(stored);
  }

  synchronized Map<String, String> steps() {
    return new LinkedHashMap<>(steps);
  }

  /** The handler has come to a step. Gives its value if it is stored. */
  synchronized @Nullable String reach(String name) {
    requireGoingOn();
    String stored = steps.get(Forms.text("a step's name", name));
    if (stored != null && !passed.add(name)) {
      throw new FatalException(
          "two steps have the name \"" + name + "\"; in a loop, put the round's number in it");
    }
    return stored;
  }

  /** Stores a step that {@link #reach} did not find, and waits for the service to have it. */
  void store(String name, String json) {
    synchronized (this) {
      // Work that is done is kept, even if another thread has begun a wait meanwhile.
      if (steps.containsKey(Forms.text("a step's name", name))) {
        throw new FatalException("two steps have the name \"" + name + "\"");
      }
      requireAtMost("step \"" + name + "\"", bytes(json), STEP_BYTES);
      requireAtMost(
          "all steps together",
          bytes(json) + steps.values().stream().mapToLong(StepLog::bytes).sum(),
          ALL_BYTES);
      if (steps.size() >= MOST_STEPS) {
        throw new FatalException("a task may have 1,000 steps at most");
      }
      passed.add(name);
      steps.put(name, json);
      unsent.put(name, json);
    }
    FlowCalls.Status status = send();
    if (status == FlowCalls.Status.REFUSED) {
      throw new FatalException(
          "step \""
              + name
              + "\" is refused by the service or a proxy; the worker's log has the cause");
    } else if (status == FlowCalls.Status.STALE) {
      attempt.markCancelled();
      throw new Suspension("the attempt has ended, and its steps no longer count");
    }
  }

  synchronized void progress(String json) {
    requireAtMost("progress", bytes(json), PROGRESS_BYTES);
    unsentProgress = json;
    sendSoon();
  }

  /** Notes the wait, which then counts whatever the handler does with the error that this gives. */
  synchronized Suspension suspend(String wait) {
    requireGoingOn();
    suspension = wait;
    return new Suspension("the task is being suspended; let this pass");
  }

  /** The handler has ended. Gives what its result must carry. */
  synchronized News close() {
    over = true;
    return new News(new LinkedHashMap<>(unsent), unsentProgress, suspension);
  }

  private void requireGoingOn() {
    if (suspension != null) {
      throw new Suspension("the task is being suspended, so no further step runs");
    }
  }

  private void sendSoon() {
    if (!sendingSoon && !over) {
      sendingSoon = true;
      SOON.execute(
          () -> {
            FlowCalls.Status status = send();
            synchronized (this) {
              sendingSoon = false;
              if (status != FlowCalls.Status.STALE
                  && status != FlowCalls.Status.REFUSED
                  && (unsentProgress != null || !unsent.isEmpty())) {
                sendSoon();
              }
            }
          });
    }
  }

  private FlowCalls.Status send() {
    synchronized (sending) {
      return sendUnsent();
    }
  }

  private FlowCalls.Status sendUnsent() {
    News news;
    synchronized (this) {
      news = over ? News.NONE : new News(new LinkedHashMap<>(unsent), unsentProgress, null);
    }
    FlowCalls.Status status = news.none() ? FlowCalls.Status.ACCEPTED : calls.report(attempt, news);
    synchronized (this) {
      if (status == FlowCalls.Status.ACCEPTED || status == FlowCalls.Status.REFUSED) {
        unsent.keySet().removeAll(news.steps().keySet());
        unsentProgress = Objects.equals(unsentProgress, news.progress()) ? null : unsentProgress;
      } else if (status == FlowCalls.Status.UNAVAILABLE) {
        sendSoon();
      }
    }
    return status;
  }

  private static long bytes(String json) {
    return json.getBytes(UTF_8).length;
  }

  private static void requireAtMost(String what, long bytes, int most) {
    if (bytes > most) {
      throw new FatalException(
          "%s would take %s bytes, and the limit is %s KiB".formatted(what, bytes, most / 1024));
    }
  }
}
