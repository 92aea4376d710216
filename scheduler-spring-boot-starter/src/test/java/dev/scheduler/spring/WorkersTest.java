package dev.scheduler.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.scheduler.client.MockPool;
import dev.scheduler.client.MockService;
import dev.scheduler.client.MockService.Answer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.context.ApplicationContext;

@Timeout(60)
class WorkersTest {
  private final MockPool pool = new MockPool();

  static class App implements ApplicationRunner, AutoCloseable {
    final List<String> events = new CopyOnWriteArrayList<>();
    final CountDownLatch finish = new CountDownLatch(1);
    @Autowired HealthIndicator health;
    @Autowired Workers workers;

    @Override
    public void run(ApplicationArguments arguments) {
      events.add("runner saw " + health.health().getStatus() + " " + workers.byPool());
    }

    @TaskHandler("t")
    void work() throws InterruptedException {
      events.add("started");
      finish.await();
      events.add("finished");
    }

    @Override
    public void close() {
      events.add("bean closed");
    }
  }

  static class Nightly {
    @TaskHandler("nightly")
    @Recurring(cron = "0 3 * * *")
    void nightly() {}
  }

  private static Health health(ApplicationContext app) {
    return app.getBean(HealthIndicator.class).health();
  }

  @Test
  void workersStartAfterTheRunnersAndDrainBeforeAnyBeanCloses() {
    pool.hand("a");
    try (MockService service = new MockService(pool);
        var context =
            Applications.start(
                service.url(),
                List.of(App.class),
                "scheduler.worker.pools.default=3",
                "scheduler.token=secret")) {
      App app = context.getBean(App.class);
      await().until(() -> app.events.contains("started"));
      assertThat(health(context).getStatus()).isEqualTo(Status.UP);
      assertThat(pool.polls.get(0).path("slots").asInt()).isEqualTo(3);
      assertThat(service.calls.get(0).authorization()).isEqualTo("Bearer secret");

      CompletableFuture<Void> closing = CompletableFuture.runAsync(context::close);
      await().until(() -> pool.lastPoll().path("slots").asInt() == 0);
      app.finish.countDown();
      closing.join();

      assertThat(app.events)
          .containsExactly("runner saw OUT_OF_SERVICE {}", "started", "finished", "bean closed");
      assertThat(pool.outcomes()).containsExactly("a succeeded");
    }
  }

  @Test
  void healthSaysWhyAWorkerHasDied() {
    try (MockService service =
            new MockService(call -> new Answer(401, "{\"detail\":\"the token is unknown\"}"));
        var app = Applications.start(service.url(), List.of(App.class))) {
      await().until(() -> health(app).getStatus().equals(Status.DOWN));
      assertThat(health(app).getDetails().toString()).contains("FAILED: the token is unknown");
    }
  }

  @Test
  void aScheduleIsSavedWhenTheServiceIsBackAndARefusedOneFailsTheStart() {
    AtomicInteger status = new AtomicInteger(503);
    try (MockService service =
        new MockService(call -> new Answer(status.get(), "{\"detail\":\"as told\"}"))) {
      try (var app =
          Applications.start(
              service.url(), List.of(Nightly.class), "scheduler.worker.enabled=false")) {
        assertThat(health(app).getDetails())
            .containsEntry("schedules", "the schedule nightly is not saved: as told");
        status.set(200);
        await()
            .atMost(Duration.ofSeconds(30))
            .until(() -> health(app).getStatus().equals(Status.UP));
      }
      status.set(400);
      assertThatThrownBy(() -> Applications.start(service.url(), List.of(Nightly.class)))
          .hasMessageContaining("nightly is not saved");
      assertThat(service.calls).allMatch(call -> call.method().equals("PUT"));
    }
  }
}
