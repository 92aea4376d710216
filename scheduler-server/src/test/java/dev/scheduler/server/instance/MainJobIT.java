package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.Http.each;
import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.client.KafkaTaskProducer;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** From a producer, through Kafka and Cassandra, to a worker of the SDK. */
class MainJobIT {
  private final TestService service = TestService.shared();
  private final Http http = service.http();
  private final SchedulerClient client = SchedulerClient.builder(service.url()).build();
  private final String pool = unique("pool");

  record Greeting(String name) {}

  @Test
  void tasksFromBothProducersRunOnceEachAndNeverEarlyG1G2() {
    List<String> ran = new CopyOnWriteArrayList<>();
    List<String> early = new CopyOnWriteArrayList<>();
    double forwardsBefore = http.metric("scheduler_records_forwarded_total");
    List<Task> tasks =
        IntStream.range(0, 200)
            .mapToObj(
                i -> task().payload(new Greeting("Zoë " + i)).delay(Duration.ofMillis(5L * i)))
            .map(Task.Builder::build)
            .toList();

    try (Worker worker =
            worker()
                .handle(
                    "greet",
                    attempt -> {
                      (Instant.now().isBefore(attempt.runAt()) ? early : ran).add(attempt.id());
                      return "Hello, " + attempt.payload(Greeting.class).name();
                    })
                .start();
        KafkaTaskProducer producer =
            KafkaTaskProducer.builder(service.settings().kafka().bootstrapServers())
                .name(service.settings().name())
                .build()) {
      tasks.subList(0, 100).stream().map(producer::send).toList().forEach(CompletableFuture::join);
      client.submit(tasks.subList(100, 200));
      eventually().until(() -> http.list("state=succeeded&pool=" + pool).size() == 200);
      assertThat(each(http.task(tasks.get(0).id()).path("history"), "worker"))
          .contains(worker.name());
    }

    assertThat(early).isEmpty();
    assertThat(ran).containsExactlyInAnyOrderElementsOf(tasks.stream().map(Task::id).toList());
    assertThat(client.get(tasks.get(7).id()).orElseThrow().result(String.class))
        .hasValue("Hello, Zoë 7");
    assertThat(http.metric("scheduler_records_forwarded_total")).isEqualTo(forwardsBefore);
  }

  @Test
  void aRecoverableFailureIsRetriedUntilTheTaskSucceedsOrIsDead() {
    String flaky = client.submit(task().payload(3).backoff(Duration.ofMillis(20)).build());
    String doomed =
        client.submit(task().payload(9).backoff(Duration.ofMillis(20)).maxAttempts(2).build());

    Worker worker =
        worker()
            .handle(
                "greet",
                attempt -> {
                  if (attempt.number() < attempt.payload(Integer.class)) {
                    throw new IOException("the printer is on fire");
                  }
                  return null;
                })
            .start();
    try (worker) {
      http.awaitState(flaky, "succeeded");
      http.awaitState(doomed, "dead");
    }

    assertThat(http.events(flaky))
        .containsExactly(
            "scheduled", "started", "failed", "started", "failed", "started", "succeeded");
    assertThat(client.get(doomed).orElseThrow().attempts()).isEqualTo(2);
    assertThat(client.get(doomed).orElseThrow().error().orElseThrow()).contains("on fire");
  }

  @Test
  void theProbesAnswerAndTheMetricsFollowTheWork() {
    assertThat(http.get("/health/live").expect(200).path("status").asText()).isEqualTo("live");
    assertThat(http.get("/health/ready").expect(200).path("status").asText()).isEqualTo("ready");
    assertThat(http.get("/metrics").headers().firstValue("Content-Type").orElseThrow())
        .startsWith("text/plain");
    // A call waits for the records of earlier tests, which would otherwise be counted below.
    http.get("/v1/tasks/nobody").problem(404);
    double fetched = http.metric("scheduler_fetch_delay_seconds_count");
    double started = http.metric("scheduler_task_delay_seconds_count");
    PlainWorker worker = new PlainWorker(http, pool, "worker");
    String labels = "{pool=\"" + pool + "\"}";

    List.of(worker.submit(), worker.submit(), worker.submit()).forEach(http::task);
    worker.take();

    eventually()
        .untilAsserted(
            () -> {
              assertThat(http.metric("scheduler_tasks_ready" + labels)).isEqualTo(2);
              assertThat(http.metric("scheduler_desired_slots" + labels)).isEqualTo(3);
            });
    assertThat(http.metric("scheduler_fetch_delay_seconds_count")).isEqualTo(fetched + 3);
    assertThat(http.metric("scheduler_task_delay_seconds_count")).isEqualTo(started + 1);
  }

  @Test
  void anInstanceThatHasNotStartedIsLiveButNotReady() {
    try (Instance instance = new Instance(TestService.settings("unstarted", Map.of()))) {
      Http early = new Http(instance::url);

      early.get("/health/live").expect(200);
      assertThat(early.get("/health/ready").problem(503)).contains("starting");
      assertThat(early.get("/v1/tasks/a").problem(503)).contains("starting");
    }
  }

  private Task.Builder task() {
    return Task.builder("greet").pool(pool);
  }

  private Worker.Builder worker() {
    return Worker.builder(service.url()).pool(pool).slots(8).drainOnShutdown(false);
  }
}
