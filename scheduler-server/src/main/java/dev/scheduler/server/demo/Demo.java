package dev.scheduler.server.demo;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.Inputs;
import dev.scheduler.client.KafkaTaskProducer;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Publishes tasks of three tenants to Kafka, and runs each as a remote worker. So that there is
 * something to find, one type is flaky and one ordering key is stuck.
 */
public final class Demo {
  private static final String POOL = "demo";
  private static final List<String> TENANTS = List.of("acme", "globex", "initech");
  private static final int TICKS_PER_ORDER = 8;

  private static final int ORDERS_PER_FLOW = 8;

  private Demo() {}

  /** Takes the service's URL and Kafka's address, and ends when its standard input does. */
  public static void main(String[] arguments) throws IOException {
    Worker.builder(arguments[0])
        .pool(POOL)
        .slots(8)
        .drainTimeout(Duration.ofSeconds(2))
        .handle("send-reminder", Demo::sendReminder)
        .handle("charge-card", Demo::chargeCard)
        .handle("render-pdf", Demo::render)
        .handle("sync-ledger", Demo::syncLedger)
        .handle("close-day", Demo::closeDay)
        .start();
    KafkaTaskProducer producer = KafkaTaskProducer.builder(arguments[1]).build();
    System.out.printf(
        "Demo: process %d publishes tasks to Kafka, each due in 2 s, and runs them as a worker.%n",
        ProcessHandle.current().pid());
    System.out.printf(
        "One ordering key is stuck. Look for it at %s, or in a minute with: bin/scheduler doctor%n",
        arguments[0]);
    SchedulerClient.builder(arguments[0])
        .build()
        .schedules()
        .put(
            Schedule.cron(
                "statement",
                "*/20 * * * * *",
                Task.builder("render-pdf")
                    .tenant("acme")
                    .pool(POOL)
                    .expireAfter(Duration.ofMinutes(1))));
    IntStream.rangeClosed(1, 5)
        .forEach(
            entry ->
                producer
                    .send(
                        Task.builder("sync-ledger")
                            .id("ledger-" + entry)
                            .tenant("globex")
                            .orderingKey("account-7")
                            .pool(POOL)
                            .backoff(Duration.ofHours(1))
                            .payload(Map.of("entry", entry))
                            .build())
                    .join());

    // Ids differ from those of an earlier run on the same data, which would be duplicates.
    String run = Long.toString(System.currentTimeMillis() / 1000, Character.MAX_RADIX);
    AtomicInteger ticks = new AtomicInteger();
    var publishing =
        Executors.newSingleThreadScheduledExecutor()
            .scheduleWithFixedDelay(
                () ->
                    tasks(run, ticks.getAndIncrement()).forEach(task -> producer.send(task).join()),
                0,
                2_000 / TICKS_PER_ORDER,
                TimeUnit.MILLISECONDS);
    System.in.readAllBytes();
    publishing.cancel(true);
    System.exit(0);
  }

  /** An order now and then, amid PDFs that come in waves and print nothing. */
  private static List<Task> tasks(String run, int tick) {
    List<Task> tasks = new ArrayList<>();
    int order = tick / TICKS_PER_ORDER + 1;
    if (tick % TICKS_PER_ORDER == 0) {
      tasks.add(
          Task.builder(order % 4 == 0 ? "charge-card" : "send-reminder")
              .id("order-" + run + "-" + order)
              .pool(POOL)
              .delay(Duration.ofSeconds(2))
              .payload(Map.of("order", order))
              .build());
    }
    if (tick % (TICKS_PER_ORDER * ORDERS_PER_FLOW) == 0) {
      tasks.add(Task.builder("close-day").id("close-" + run + "-" + order).pool(POOL).build());
    }
    for (int page = 0; page < 2 + 2 * Math.sin(tick / 25.0); page++) {
      tasks.add(
          Task.builder("render-pdf")
              .id("pdf-" + run + "-" + tick + "-" + page)
              .tenant(TENANTS.get(page % TENANTS.size()))
              .pool(POOL)
              .delay(Duration.ofSeconds(2))
              .build());
    }
    return tasks;
  }

  private static Object sendReminder(Attempt attempt) {
    print(
        attempt,
        "ran "
            + Duration.between(attempt.runAt(), Instant.now()).toMillis()
            + " ms after it was due");
    return "sent";
  }

  private static Object chargeCard(Attempt attempt) {
    if (attempt.number() == 1) {
      print(attempt, "failed on purpose, and will be retried");
      throw new RetryException(
          "timeout: the bank did not answer within "
              + ThreadLocalRandom.current().nextInt(900, 1_100)
              + " ms");
    }
    print(attempt, "succeeded on attempt " + attempt.number());
    return "charged";
  }

  private static Object render(Attempt attempt) throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextInt(50, 400));
    return attempt.id() + ".pdf";
  }

  /** A small flow: it fans out, merges, and sleeps. */
  private static Object closeDay(Attempt attempt) {
    Inputs<String> pages =
        attempt.map("render", "render-pdf", List.of(1, 2, 3, 4, 5), String.class);
    attempt.progress(Map.of("done", 0.8));
    attempt.sleep("cool-off", Duration.ofSeconds(3));
    List<String> files = pages.results().toList();
    print(attempt, "merged the PDFs of its " + files.size() + " children");
    return files;
  }

  private static Object syncLedger(Attempt attempt) {
    if (attempt.id().equals("ledger-1")) {
      throw new RetryException("connection refused by the ledger of account 7");
    }
    return "synced";
  }

  private static void print(Attempt attempt, String what) {
    System.out.printf("  %-14s %-17s %s%n", attempt.type(), attempt.id(), what);
  }
}
