package dev.scheduler.server.sdk;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.client.Outbox;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestPostgres;
import dev.scheduler.client.Worker;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import dev.scheduler.server.sdk.FaultyProxy.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** The outbox between a real PostgreSQL and a real instance. */
@Tag("sdks")
class OutboxIT {
  private final Http http = TestService.shared().http();
  private final String name = unique("outbox");
  private final DataSource database = database(TestPostgres.url());
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  /** Commits a task, and dies at once. */
  public static final class Dying {
    public static void main(String[] arguments) throws SQLException {
      DataSource database = database(arguments[0]);
      Outbox outbox =
          Outbox.builder(database, SchedulerClient.builder(arguments[1]).build())
              .table(arguments[2])
              .start();
      Connection connection = database.getConnection();
      connection.setAutoCommit(false);
      outbox.add(connection, Task.builder("t").id("committed").tenant(arguments[3]).build());
      connection.commit();
      outbox.add(connection, Task.builder("t").id("open").tenant(arguments[3]).build());
      Runtime.getRuntime().halt(0);
    }
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable resource : owned) {
      resource.close();
    }
  }

  @Test
  void aProcessThatDiesJustAfterItsCommitLosesNothingAndLeaksNothing(@TempDir Path folder)
      throws Exception {
    FaultyProxy away = proxy();
    away.rule = call -> Fault.DROP_REQUEST;
    Packages.run(
        folder,
        Stream.concat(
                Language.javaMain(Dying.class).stream(),
                Stream.of(TestPostgres.url(), away.url(), table(), name))
            .toArray(String[]::new));
    assertThat(ids(name)).isEmpty();

    Outbox survivor = outbox(proxy());
    survivor.committed();
    assertThat(survivor.awaitRelayed(TestService.PATIENCE)).isTrue();
    assertThat(ids(name)).containsExactly("committed");
  }

  @Test
  void threeRelaysKeepEachKeysOrderAndSendNothingThatWasRolledBack() throws Exception {
    FaultyProxy proxy = proxy();
    AtomicInteger calls = new AtomicInteger();
    List<Fault> turns =
        List.of(
            Fault.NONE,
            Fault.DELAY_REQUEST,
            Fault.NONE,
            Fault.DROP_REPLY,
            Fault.NONE,
            Fault.REFUSE);
    proxy.rule = call -> turns.get(calls.getAndIncrement() % turns.size());
    List<Outbox> copies = List.of(outbox(proxy), outbox(proxy), outbox(proxy));
    Map<String, List<Integer>> ran = new ConcurrentHashMap<>();
    owned.push(
        Worker.builder(TestService.shared().url())
            .pool(name)
            .slots(8)
            .handle(
                "t",
                attempt ->
                    ran.computeIfAbsent(
                            attempt.orderingKey().orElseThrow(),
                            key -> new CopyOnWriteArrayList<>())
                        .add(attempt.payload(Integer.class)))
            .start());

    List<String> keys = List.of("a", "b", "c", "d");
    keys.stream()
        .map(
            key ->
                CompletableFuture.runAsync(
                    () -> {
                      try (Connection connection = database.getConnection()) {
                        connection.setAutoCommit(false);
                        for (int n = 0; n < 150; n++) {
                          Outbox copy = copies.get(n % copies.size());
                          copy.add(
                              connection,
                              Task.builder("t")
                                  .tenant(name + key)
                                  .pool(name)
                                  .orderingKey(key)
                                  .payload(n)
                                  .build());
                          if (n % 5 == 0) {
                            connection.rollback();
                          } else {
                            connection.commit();
                          }
                          copy.committed();
                        }
                      } catch (SQLException e) {
                        throw new IllegalStateException(e);
                      }
                    },
                    work -> new Thread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);

    List<Integer> committed = IntStream.range(0, 150).filter(n -> n % 5 != 0).boxed().toList();
    eventually()
        .untilAsserted(() -> assertThat(keys.stream().map(ran::get)).containsOnly(committed));
  }

  @Test
  void aTenantAtItsQuotaWaitsAndARefusedTaskStaysWhileOthersGoOn() throws Exception {
    SchedulerClient client = SchedulerClient.builder(TestService.shared().url()).build();
    String full = name + "-full";
    String blocked = name + "-blocked";
    client.tenants().change(blocked, tenant -> tenant.blocked(true));
    client.submit(task(full, "first"));
    assertThat(ids(full)).hasSize(1);
    client.tenants().change(full, tenant -> tenant.maxOpen(1));
    eventually()
        .until(
            () ->
                http.post("/v1/tasks", task(blocked, "probe").toJson()).status() == 403
                    && http.post("/v1/tasks", task(full, unique("probe")).toJson()).status()
                        == 429);
    Outbox outbox = outbox(proxy());
    try (Connection connection = database.getConnection()) {
      outbox.add(connection, IntStream.range(0, 1_100).mapToObj(n -> task(full, "n" + n)).toList());
      outbox.add(
          connection,
          task(blocked, "refused"),
          task(name, "free"),
          Task.cancel("unsent").tenant(full).build(),
          Task.cancel("n7").tenant(full).build());
    }

    eventually().until(() -> ids(name).contains("free") && outbox.refused() == 1);
    eventually()
        .until(() -> ids(full).contains("unsent") && outbox.tenantsAtQuota().contains(full));
    assertThat(ids(full)).doesNotContain("n0", "n7");
    client.tenants().change(full, tenant -> tenant.maxOpen(null));
    client.tenants().change(blocked, tenant -> tenant.blocked(false));
    eventually()
        .until(
            () -> {
              outbox.resendRefused();
              return ids(full).contains("n1099") && ids(blocked).contains("refused");
            });
  }

  private Task task(String tenant, String id) {
    return Task.builder("t").id(id).tenant(tenant).pool(name).build();
  }

  private List<String> ids(String tenant) {
    return http.list("limit=1000&tenant=" + tenant);
  }

  private String table() {
    return name.replace('-', '_');
  }

  private FaultyProxy proxy() throws IOException {
    FaultyProxy proxy = new FaultyProxy(TestService.shared().url(), null);
    owned.push(proxy);
    return proxy;
  }

  private Outbox outbox(FaultyProxy proxy) throws SQLException {
    Outbox outbox =
        Outbox.builder(
                database, SchedulerClient.builder(proxy.url()).retryFor(Duration.ZERO).build())
            .table(table())
            .interval(Duration.ofMillis(50))
            .start();
    owned.push(outbox);
    return outbox;
  }

  private static DataSource database(String url) {
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setUrl(url);
    return database;
  }
}
