package dev.scheduler.bench.chaos;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.chaos.history.Sent.Route;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A steady stream of tasks by every route. Half come in bursts on ordering keys, so that they wait
 * for each other. Some fail once, some take seconds, and some are sent twice, replaced or
 * cancelled. Schedules add their runs, and a few jobs last the whole run.
 */
final class Load implements AutoCloseable {
  private static final int BURST = 5;

  /** Each key gets a burst this often, whatever the rate. */
  private static final int KEY_SECONDS = 2;

  private static final int LONG_JOBS = 2 * WorkerMain.LONG_SLOTS;
  private static final int SCHEDULES = 4;
  private static final long SCHEDULE_EVERY = 5 * SECOND;
  private static final int CALLING_THREADS = 48;
  private static final int LONGEST_CALLS_SECONDS = 120;
  private static final DateTimeFormatter RUN_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

  private final Sender sender;
  private final History history;
  private final Random random;
  private final ScheduledExecutorService callers =
      Executors.newScheduledThreadPool(CALLING_THREADS);
  private final AtomicInteger callsToCome = new AtomicInteger();
  private final Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> publishing;
  private volatile boolean over;
  private long tasks;
  private long nextScheduleTime;

  Load(Sender sender, Api api, History history, int perSecond, Random random) {
    this.sender = sender;
    this.history = history;
    this.random = random;
    nextScheduleTime = (Time.nowMicros() / SECOND + 10) * SECOND;
    for (int number = 0; number < SCHEDULES; number++) {
      api.require(
          "PUT",
          "/v1/schedules/tick-" + number,
          """
          {"every":"%ds","startAt":"%s","overlap":"allow","missed":"all",
           "task":{"type":"quick","payload":"ORIGINAL","timeout":"30d"}}
          """
              .formatted(SCHEDULE_EVERY / SECOND, runTime(nextScheduleTime)));
    }
    for (int job = 0; job < LONG_JOBS; job++) {
      Plan plan =
          new Plan(
              "long-" + job, Plan.DEFAULT, "", WorkerMain.LONG_POOL, "long", Plan.AT_ONCE, false);
      history.plan(plan);
      sender.send(List.of(plan), Purpose.ORIGINAL, Route.HOME);
    }
    publishing =
        CompletableFuture.runAsync(
            () -> publish(perSecond), work -> new Thread(work, "load").start());
  }

  /** Makes no more tasks, and returns when every record and cancel has had its answer. */
  void stop() {
    over = true;
    publishing.join();
    for (long began = System.nanoTime(); callsToCome.get() > 0; Time.pause(0.1)) {
      if (Time.secondsSince(began) > LONGEST_CALLS_SECONDS) {
        throw new BenchException("the service has not answered the load's last calls");
      }
    }
    sender.flush();
    if (!failures.isEmpty()) {
      throw new BenchException("a call of the load failed", failures.element());
    }
  }

  @Override
  public void close() {
    over = true;
    callers.shutdownNow();
  }

  private void publish(int perSecond) {
    long first = Time.nowMicros();
    int keys = Math.max(1, perSecond * KEY_SECONDS / (2 * BURST));
    for (long turn = 0; !over; turn++) {
      long now = first + turn * 2 * SECOND / perSecond;
      Time.pause((now - Time.nowMicros()) / 1e6);
      long wholeMs = now / 1_000 * 1_000;
      single(wholeMs);
      if (turn % BURST == 0) {
        burst("key-" + turn / BURST % keys, wholeMs);
      }
      expectScheduleRuns(now);
    }
  }

  private void single(long now) {
    // Those that are due far ahead are stored before a fault and fall due in the middle of it.
    int lead = random.nextInt(10);
    long runAt =
        lead < 2 ? Plan.AT_ONCE : now + (lead < 8 ? 2_000 : 3_000 + random.nextInt(9_000)) * 1_000L;
    Plan plan = plan("", random.nextInt(25) == 0 ? "slow" : quickType(), runAt);
    Route route = route();
    send(List.of(plan), route);
    long due = Math.max(now, runAt);
    if (random.nextInt(20) == 0) {
      // Around its start, so that the task may be waiting, running or final.
      followUp(plan, due + (random.nextInt(400) - 200) * 1_000L, Purpose.REPLACE, route);
    } else {
      disturb(plan, due, route);
    }
  }

  /** Tasks that are due within a few milliseconds, two of them at once, and arrive in any order. */
  private void burst(String key, long now) {
    List<Plan> plans = new ArrayList<>();
    for (int place = 0; place < BURST; place++) {
      plans.add(plan(key, quickType(), now + 2 * SECOND + Math.max(1, place) * 1_000L));
    }
    Collections.shuffle(plans, random);
    Route route = route();
    send(plans, route);
    plans.forEach(plan -> disturb(plan, plan.runAt(), route));
  }

  private void disturb(Plan plan, long due, Route route) {
    int dice = random.nextInt(100);
    boolean stale = random.nextBoolean();
    if (dice < 4) {
      followUp(plan, due + (random.nextInt(5_000) - 1_000) * 1_000L, Purpose.DUPLICATE, route);
    } else if (dice < 5) {
      followUp(plan, due, Purpose.CANCEL, route);
    } else if (dice < 6) {
      later(due - SECOND, () -> sender.cancel(plan, stale));
    } else if (dice < 9) {
      later(due + (random.nextInt(60) - 20) * 1_000L, () -> sender.cancel(plan, stale));
    }
  }

  private Plan plan(String key, String type, long runAt) {
    Plan plan = Plan.of("task-" + tasks++, key, type, runAt);
    history.plan(plan);
    return plan;
  }

  private String quickType() {
    return random.nextInt(30) == 0 ? "flaky" : "quick";
  }

  private Route route() {
    int dice = random.nextInt(10);
    return dice == 0 ? Route.HTTP : dice <= 2 ? Route.MISROUTED : Route.HOME;
  }

  private void send(List<Plan> plans, Route route) {
    if (route == Route.HTTP) {
      later(0, () -> sender.send(plans, Purpose.ORIGINAL, route));
    } else {
      sender.send(plans, Purpose.ORIGINAL, route);
    }
  }

  /** Sends a second record, but only after the first's acknowledgement, so their order is known. */
  private void followUp(Plan plan, long at, Purpose purpose, Route route) {
    later(
        at,
        () -> {
          if (history.task(plan.id()).orElseThrow().acknowledged() != History.NEVER) {
            sender.send(List.of(plan), purpose, route);
          }
        });
  }

  private void expectScheduleRuns(long now) {
    for (; nextScheduleTime <= now; nextScheduleTime += SCHEDULE_EVERY) {
      long time = nextScheduleTime;
      for (int number = 0; number < SCHEDULES; number++) {
        history.update(
            "tick-" + number + "@" + runTime(time),
            run ->
                run.with(
                    new Sent(Purpose.ORIGINAL, Route.SCHEDULE, run.plan().home(), -1, time, time)));
      }
    }
  }

  private static String runTime(long micros) {
    return RUN_TIME.format(Instant.ofEpochMilli(micros / 1_000));
  }

  private void later(long at, Runnable call) {
    callsToCome.incrementAndGet();
    var unused =
        callers.schedule(
            () -> {
              try {
                call.run();
              } catch (RuntimeException e) {
                failures.add(e);
              } finally {
                callsToCome.decrementAndGet();
              }
            },
            at - Time.nowMicros(),
            TimeUnit.MICROSECONDS);
  }
}
