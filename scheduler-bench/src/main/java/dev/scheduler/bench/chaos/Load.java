package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.Time;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.KafkaTaskProducer;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A steady stream of tasks, each due a little ahead. Half have ordering keys. Some fail once, some
 * take seconds, some are sent twice and some are cancelled; and a few jobs last the whole run.
 */
final class Load implements AutoCloseable {
  private static final long AHEAD_MS = 5_000;
  private static final int KEYS = 100;
  private static final int LONG_JOBS = 8;
  private static final int SLOTS = 100;
  private static final int DRAIN_STALL_SECONDS = 45;

  private record Span(long started, long ended, boolean succeeded) {}

  final History history = new History();

  private final KafkaTaskProducer producer;
  private final SchedulerClient client;
  private final List<Worker> workers = new ArrayList<>();
  private final Map<Attempt, Span> unanswered = new ConcurrentHashMap<>();
  private final Set<String> settled = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(4);
  private final CountDownLatch over = new CountDownLatch(1);
  private final CompletableFuture<Void> publishing;

  Load(Deployment deployment, int perSecond) {
    producer = KafkaTaskProducer.builder(deployment.brokers()).name(Deployment.NAME).build();
    client = SchedulerClient.builder(deployment.urls(0)).build();
    for (int index = 0; index < Deployment.INSTANCES; index++) {
      workers.add(worker(deployment.urls(index), "default"));
      workers.add(worker(deployment.urls(index), "long"));
    }
    for (int job = 0; job < LONG_JOBS; job++) {
      send("long", "long-" + job, "", System.currentTimeMillis());
    }
    publishing =
        CompletableFuture.runAsync(
            () -> publish(perSecond), work -> new Thread(work, "load").start());
  }

  /**
   * Stops publishing, ends the long jobs, and waits for all results or until none has come for
   * long.
   */
  void drain() {
    over.countDown();
    publishing.join();
    long fewest = Long.MAX_VALUE;
    for (long movedAt = System.nanoTime();
        fewest > 0 && Time.secondsSince(movedAt) < DRAIN_STALL_SECONDS; ) {
      Time.pause(2 + AHEAD_MS / 1e3);
      long left =
          history.sent.keySet().stream()
              .filter(id -> !settled.contains(id) && !history.cancelAsked.contains(id))
              .count();
      movedAt = left < fewest ? System.nanoTime() : movedAt;
      fewest = left;
    }
  }

  @Override
  public void close() {
    over.countDown();
    timers.shutdownNow();
    CompletableFuture.runAsync(
            () -> {
              workers.forEach(Worker::close);
              producer.close();
            })
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
  }

  private void publish(int perSecond) {
    long firstMs = System.currentTimeMillis();
    for (long number = 0; over.getCount() > 0; number++) {
      long turnMs = firstMs + number * 1_000 / perSecond;
      Time.pause((turnMs - System.currentTimeMillis()) / 1e3);
      String id = "task-" + number;
      boolean ordered = number % 2 == 1;
      String type = number % 31 == 0 ? "flaky" : !ordered && number % 47 == 0 ? "slow" : "quick";
      if (number % 200 == 0) {
        history.cancelAsked.add(id);
      }
      Task task = send(type, id, ordered ? "key-" + number / 2 % KEYS : "", turnMs + AHEAD_MS);
      if (number % 200 == 0) {
        later(AHEAD_MS / 2, () -> cancel(task));
      } else if (number % 23 == 0) {
        history.sentTwice.add(id);
        later(
            2 * AHEAD_MS,
            () -> {
              var unused = producer.send(task);
            });
      }
    }
  }

  private Task send(String type, String id, String key, long runAtMs) {
    Task.Builder builder =
        Task.builder(type)
            .id(id)
            .runAt(Instant.ofEpochMilli(runAtMs))
            .backoff(Duration.ofMillis(10))
            .timeout(Duration.ofDays(30))
            .pool(type.equals("long") ? "long" : "default");
    Task task = (key.isEmpty() ? builder : builder.orderingKey(key)).build();
    var unused =
        producer
            .send(task)
            .thenRun(() -> history.sent.put(id, new History.Sent(id, key, runAtMs * 1_000)));
    return task;
  }

  /** A cancel that fails may have taken effect or not, so it demands nothing. */
  private void cancel(Task task) {
    if (client.cancel(task.ref()).state().equals("cancelled")) {
      history.cancelled.put(task.id(), Time.nowMicros());
    }
  }

  private void later(long ms, Runnable work) {
    var unused = timers.schedule(work, ms, TimeUnit.MILLISECONDS);
  }

  private Worker worker(List<String> urls, String pool) {
    return Worker.builder(urls)
        .pool(pool)
        .slots(pool.equals("long") ? LONG_JOBS / 2 : SLOTS)
        .drainOnShutdown(false)
        .handleAny(this::run)
        .onResult(
            (attempt, result, accepted) -> {
              Span span = unanswered.remove(attempt);
              if (span != null) {
                history.runs.add(
                    new History.Run(
                        attempt.id(),
                        attempt.number(),
                        span.started(),
                        span.ended(),
                        span.succeeded(),
                        accepted));
                if (accepted && span.succeeded()) {
                  settled.add(attempt.id());
                }
              }
            })
        .start();
  }

  private Object run(Attempt attempt) throws InterruptedException {
    long started = Time.nowMicros();
    history.firstStarts.putIfAbsent(attempt.id(), started);
    boolean succeeded = false;
    try {
      if (attempt.type().equals("long")) {
        over.await();
      } else {
        Thread.sleep(attempt.type().equals("slow") ? 3_000 : 10);
      }
      if (attempt.type().equals("flaky") && attempt.number() == 1) {
        throw new RetryException("fails once", Duration.ofMillis(10));
      }
      succeeded = true;
      return true;
    } finally {
      unanswered.put(attempt, new Span(started, Time.nowMicros(), succeeded));
    }
  }
}
