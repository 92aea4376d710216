package dev.scheduler.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a worker's parts, keeps their time, and ends them in order. */
final class WorkerLifecycle {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);
  private static final long TICK_MILLIS = 25;

  /** How long a worker that is done waits for an absent service to take its last results. */
  private static final Duration REPORT_PATIENCE = Duration.ofSeconds(30);

  private static final Result OUT_OF_TIME =
      Result.unfinished(Outcome.RELEASED, "the worker shut down before the attempt ended");

  private final WorkerSettings settings;
  private final HeldAttempts held = new HeldAttempts();
  private final ResultSender results;
  private final HandlerThreads handlers;
  private final PollLoop polls;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;

  // Only ticks use these, and all ticks run on one thread.
  private @Nullable Future<?> nextTick;
  private @Nullable Drain drain;

  WorkerLifecycle(WorkerSettings settings) {
    this.settings = settings;
    Tempo tempo = new Tempo(settings.slots(), System.nanoTime());
    Executor lender = Threads.withCallersClasses();
    this.results =
        new ResultSender(settings, tempo, work -> lender.execute(() -> runOrDrain(work)));
    this.handlers = new HandlerThreads(settings, results, tempo);
    this.polls = new PollLoop(settings, held, handlers, results, tempo, this::tickNow);
  }

  void start() {
    Threads.daemon("scheduler-poll", () -> runOrDrain(polls));
    tickNow();
  }

  void drain() {
    polls.drain();
    tickNow();
  }

  CompletableFuture<Void> ended() {
    return ended;
  }

  boolean onHandlerThread() {
    return handlers.ownsCurrentThread();
  }

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  Worker.State state() {
    if (failure != null) {
      return Worker.State.FAILED;
    }
    if (ended.isDone()) {
      return Worker.State.ENDED;
    }
    if (polls.draining()) {
      return Worker.State.DRAINING;
    }
    if (polls.unheard()) {
      return Worker.State.CUT_OFF;
    }
    return polls.registered() ? Worker.State.WORKING : Worker.State.STARTING;
  }

  /** A worker that has lost one of its parts must end, not linger and look healthy. */
  private void runOrDrain(Runnable part) {
    try {
      part.run();
    } catch (SchedulerException refused) {
      failure = refused;
      log.error("The service refused worker {}: {}", settings.name(), refused.getMessage());
      drain();
    } catch (RuntimeException | Error e) {
      failure = e;
      log.error("Worker {} cannot go on", settings.name(), e);
      drain();
    }
  }

  private void tickNow() {
    var unused = Threads.after(0, this::tick);
  }

  private void tick() {
    if (nextTick != null) {
      nextTick.cancel(false);
    }
    if (ended.isDone()) {
      return;
    }
    try {
      polls.stopAttemptsIfCutOff();
      long restMillis = results.tick();
      if (polls.draining()) {
        drain = drain == null ? new Drain() : drain;
        drain.advance();
      }
      // Ticks are as rare as they can be, since those of many workers in a process add up.
      boolean watchful = polls.handBackOverdue() || polls.draining() || settings.stopWhenCutOff();
      nextTick =
          Threads.after(watchful ? TICK_MILLIS : Math.max(TICK_MILLIS, restMillis), this::tick);
    } catch (RuntimeException | Error e) {
      failure = e;
      held.stopAll(OUT_OF_TIME);
      Threads.lend(this::leave);
    }
  }

  private void leave() {
    try {
      polls.leave();
    } finally {
      handlers.close();
      results.close();
      Throwable cause = failure;
      if (cause == null) {
        ended.complete(null);
      } else {
        ended.completeExceptionally(cause);
      }
    }
  }

  /** Lets the held attempts finish and be reported, and then leaves. */
  private final class Drain {
    private final long beganNanos = System.nanoTime();
    private long busyNanos = beganNanos;
    private boolean leaving;

    Drain() {
      if (polls.askingForWork()) {
        Threads.lend(polls::endOpenPoll);
      }
      if (held.anyUnfinished()) {
        log.info("Worker {} takes no more tasks, and finishes those it holds", settings.name());
      }
    }

    void advance() {
      if (!leaving && isOver()) {
        leaving = true;
        Threads.lend(WorkerLifecycle.this::leave);
      }
    }

    private boolean isOver() {
      if (!polls.askingForWork() && held.unanswered() == 0) {
        return true;
      }
      Duration timeout = settings.drainTimeout();
      if (timeout != null && longerAgo(beganNanos, timeout)) {
        held.stopAll(OUT_OF_TIME);
      } else if (held.anyUnfinished()) {
        busyNanos = System.nanoTime();
      }
      if (longerAgo(busyNanos, REPORT_PATIENCE)) {
        log.warn("Leaving {} attempts unreported; their tasks may run again", held.unanswered());
        return true;
      }
      return false;
    }
  }

  private static boolean longerAgo(long nanos, Duration duration) {
    return Duration.ofNanos(System.nanoTime() - nanos).compareTo(duration) > 0;
  }
}
