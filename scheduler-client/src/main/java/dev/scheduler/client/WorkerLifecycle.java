package dev.scheduler.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's own thread: it starts the others, keeps their time, and ends them in order. */
final class WorkerLifecycle implements Runnable {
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
  private final Semaphore wake = new Semaphore(0);
  private volatile @Nullable Throwable failure;

  WorkerLifecycle(WorkerSettings settings) {
    this.settings = settings;
    Tempo tempo = new Tempo(settings.slots(), System.nanoTime());
    this.results = new ResultSender(settings, tempo);
    this.handlers = new HandlerThreads(settings, results, tempo);
    this.polls = new PollLoop(settings, held, handlers, results, tempo, wake::release);
  }

  void drain() {
    polls.drain();
    wake.release();
  }

  CompletableFuture<Void> ended() {
    return ended;
  }

  boolean onHandlerThread() {
    return handlers.ownsCurrentThread();
  }

  @Override
  public void run() {
    try {
      handlers.open();
      Threads.daemon("scheduler-results", () -> runOrDrain(results));
      Threads.daemon("scheduler-poll", () -> runOrDrain(polls));
      while (!polls.draining()) {
        tick();
      }
      finishHeldAttempts();
      polls.leave();
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
      held.stopAll(OUT_OF_TIME);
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

  /** A worker that has lost one of its threads must end, not linger and look healthy. */
  private void runOrDrain(Runnable loop) {
    try {
      loop.run();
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

  private void tick() throws InterruptedException {
    polls.stopAttemptsIfCutOff();
    long restMillis = results.tick();
    // The thread sleeps as long as it can, since the wake-ups of many workers in a process add up.
    boolean watchful = polls.handBackOverdue() || polls.draining() || settings.stopWhenCutOff();
    var unused =
        wake.tryAcquire(
            watchful ? TICK_MILLIS : Math.max(TICK_MILLIS, restMillis), TimeUnit.MILLISECONDS);
  }

  private void finishHeldAttempts() throws InterruptedException {
    if (polls.askingForWork()) {
      Threads.daemon("scheduler-drain", polls::endOpenPoll);
    }
    if (held.anyUnfinished()) {
      log.info("Worker {} takes no more tasks, and finishes those it holds", settings.name());
    }
    Duration timeout = settings.drainTimeout();
    long beganNanos = System.nanoTime();
    long busyNanos = beganNanos;
    while (polls.askingForWork() || held.unanswered() > 0) {
      if (timeout != null && longerAgo(beganNanos, timeout)) {
        held.stopAll(OUT_OF_TIME);
      } else if (held.anyUnfinished()) {
        busyNanos = System.nanoTime();
      }
      if (longerAgo(busyNanos, REPORT_PATIENCE)) {
        log.warn("Leaving {} attempts unreported; their tasks may run again", held.unanswered());
        return;
      }
      tick();
    }
  }

  private static boolean longerAgo(long nanos, Duration duration) {
    return Duration.ofNanos(System.nanoTime() - nanos).compareTo(duration) > 0;
  }
}
