package dev.scheduler.server.sdk;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.client.Pools;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TaskFilter;
import dev.scheduler.client.Tasks;
import dev.scheduler.client.Tenants;
import dev.scheduler.server.rig.TestService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The calls that only the Java client has. */
class ClientCallsIT {
  private final SchedulerClient client =
      SchedulerClient.builder(TestService.shared().url()).build();
  private final String name = TestService.unique("settings");

  @Test
  void aPoolIsChangedListedAndReset() {
    client
        .pools()
        .change(
            name,
            pool ->
                pool.paused(true)
                    .lease(Duration.ofSeconds(7))
                    .dedicated(true)
                    .recycle(true)
                    .tenant("acme", acme -> acme.weight(3).reserved(1))
                    .type("mail", mail -> mail.rate("10/s").maxRunning(2).paused(true)));
    String json =
        client
            .pools()
            .change(name, pool -> pool.tenant("acme", acme -> acme.reserved(null)))
            .json();

    assertThat(json)
        .contains("\"7s\"", "\"dedicated\"", "\"weight\":3", "\"10/s\"")
        .doesNotContain("\"reserved\":1");
    assertThat(client.pools().get(name).paused()).isTrue();
    eventually()
        .until(() -> client.pools().list().stream().map(Pools.Status::name).anyMatch(name::equals));
    assertThat(client.pools().reset(name).paused()).isFalse();
  }

  @Test
  void aTenantIsLimitedBackfilledCancelledRetriedAndErased() {
    client
        .tenants()
        .change(name, tenant -> tenant.submitRate("100/s").pools(List.of(name)).paused(true));
    client.schedules(name).put(Schedule.cron("daily", "0 0 * * *", Task.builder("t").pool(name)));
    assertThat(
            client
                .schedules(name)
                .backfill(
                    "daily",
                    Instant.parse("2020-01-01T00:00:00Z"),
                    Instant.parse("2020-01-03T00:00:00Z")))
        .isEqualTo(3);
    Tasks old =
        client.tasks(TaskFilter.all().tenant(name).dueTo(Instant.parse("2020-01-03T00:00:00Z")));
    eventually().until(() -> old.countCancellable() == 2);
    assertThat(old.cancel()).isEqualTo(2);
    eventually()
        .until(
            () ->
                client.tasks(TaskFilter.all().tenant(name).state("cancelled")).countRetriable()
                    == 2);
    assertThat(client.tasks(TaskFilter.all().tenant(name).state("cancelled")).retry()).isEqualTo(2);

    assertThat(client.tenants().list().map(Tenants.Status::name)).contains(name);
    assertThat(client.tenants().erase(name).blocked()).isTrue();
    eventually().until(() -> client.tenants().get(name).erasure().equals(Optional.of("done")));
  }
}
