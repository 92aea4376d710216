package dev.scheduler.server.demo;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.KafkaTaskProducer;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishes a task to Kafka every two seconds, and runs each as a remote worker. */
public final class Demo {
  private static final String POOL = "demo";

  private Demo() {}

  /** Takes the service's URL and Kafka's address, and ends when its standard input does. */
  public static void main(String[] arguments) throws IOException {
    Worker.builder(arguments[0])
        .pool(POOL)
        .slots(4)
        .drainTimeout(Duration.ofSeconds(2))
        .handle("send-reminder", Demo::sendReminder)
        .handle("charge-card", Demo::chargeCard)
        .start();
    KafkaTaskProducer producer = KafkaTaskProducer.builder(arguments[1]).build();
    System.out.printf(
        "Demo: process %d publishes tasks to Kafka, each due in 2 s, and runs them as a worker.%n",
        ProcessHandle.current().pid());
    // Ids differ from those of an earlier run on the same data, which would be duplicates.
    String run = Long.toString(System.currentTimeMillis() / 1000, Character.MAX_RADIX);
    AtomicInteger orders = new AtomicInteger();
    var publishing =
        Executors.newSingleThreadScheduledExecutor()
            .scheduleWithFixedDelay(
                () -> producer.send(task(run, orders.incrementAndGet())).join(),
                0,
                2,
                TimeUnit.SECONDS);
    System.in.readAllBytes();
    publishing.cancel(true);
    System.exit(0);
  }

  private static Task task(String run, int order) {
    return Task.builder(order % 4 == 0 ? "charge-card" : "send-reminder")
        .id("order-" + run + "-" + order)
        .pool(POOL)
        .delay(Duration.ofSeconds(2))
        .payload(Map.of("order", order))
        .build();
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
      throw new RetryException("the bank did not answer");
    }
    print(attempt, "succeeded on attempt " + attempt.number());
    return "charged";
  }

  private static void print(Attempt attempt, String what) {
    System.out.printf("  %-14s %-17s %s%n", attempt.type(), attempt.id(), what);
  }
}
