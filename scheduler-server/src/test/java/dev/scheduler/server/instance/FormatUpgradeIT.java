package dev.scheduler.server.instance;

import static dev.scheduler.core.bytes.FormatGate.NEWEST;
import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.cassandra.Shape;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Rule 23 on a real keyspace. It is one story, because a version can be raised only once. */
class FormatUpgradeIT {
  private static final String NAME = "upgrade";

  /** No instance claims this partition, so claiming it disturbs none. */
  private static final int SPARE_PARTITION = 99;

  @Test
  void theFormatRisesOnceNoMemberHoldsItBack() {
    try (CqlSession cassandra = PlainCassandra.connect();
        TestService held = TestService.start(NAME, Map.of("hold-format", 1));
        TestService free = TestService.start(NAME, Map.of());
        CassandraStore bystander =
            CassandraStore.open(free.settings().cassandra(), new Shape(1, 1))) {
      String holdout =
          Http.json("[{'name':'%s','reason':'hold-format'}]")
              .formatted(held.url().substring("http://".length()));
      eventually().until(() -> format(free).path("heldBackBy").toString(), holdout::equals);
      assertThat(storedVersion(cassandra)).isEqualTo(1);
      assertThat(free.http().post("/v1/cluster/growth", "{'partitions':6}").problem(503))
          .contains("format 2");
      assertThat(free.http().get("/v1/cluster").expect(200).path("partitions"))
          .hasSize(TestService.PARTITIONS);
      String cluster = clusterOfTheFirstRelease(cassandra);
      assertThat(bystander.members().cluster().join().id()).isEqualTo(cluster);
      PlainWorker worker = PlainWorker.inNewPool(free.http());
      String id = worker.submit();

      held.close();

      eventually().until(() -> format(free).path("version").asInt() == NEWEST);
      assertThat(storedVersion(cassandra)).isEqualTo(NEWEST);
      eventually()
          .untilAsserted(
              () ->
                  assertThat(
                          Http.each(
                              free.http().get("/v1/events").expect(200).path("events"), "kind"))
                      .contains("format-raised"));
      assertThat(worker.runNext()).isEqualTo(id);
      assertThat(bystander.members().cluster().join().id()).isEqualTo(cluster);
      assertTheFirstReleaseIsShutOut(cassandra, cluster);
      assertAnOwnerFollowsTheStoredVersion(bystander);

      cassandra.execute(
          "UPDATE upgrade.service SET schema_version = ? WHERE id = 0 IF EXISTS", NEWEST + 1);
      assertThatThrownBy(bystander.claim(SPARE_PARTITION, "bystander")::join)
          .hasCauseInstanceOf(SetupException.class);
      eventually().until(() -> free.http().get("/health/ready").status() == 503);
    }
  }

  /** It must see another cluster than its own, with a member that never expires or answers. */
  private static void assertTheFirstReleaseIsShutOut(CqlSession cassandra, String former) {
    String cluster = clusterOfTheFirstRelease(cassandra);
    assertThat(cluster).isNotEqualTo(former);
    assertThat(
            cassandra.execute("SELECT cluster, address, ttl(address) FROM upgrade.members").all())
        .filteredOn(row -> cluster.equals(row.getString(0)))
        .singleElement()
        .satisfies(
            (Row row) -> {
              assertThat(row.getString(1)).endsWith("run a newer release");
              assertThat(row.isNull(2)).isTrue();
            });
  }

  private static void assertAnOwnerFollowsTheStoredVersion(CassandraStore store) {
    assertThat(store.format().gate().version()).isEqualTo(1);
    store.claim(SPARE_PARTITION, "bystander").join();
    assertThat(store.format().gate().version()).isEqualTo(NEWEST);
  }

  private static JsonNode format(TestService instance) {
    return instance.http().get("/v1/cluster").expect(200).path("format");
  }

  private static int storedVersion(CqlSession cassandra) {
    return cassandra.execute("SELECT schema_version FROM upgrade.service").one().getInt(0);
  }

  private static String clusterOfTheFirstRelease(CqlSession cassandra) {
    return cassandra
        .execute("SELECT holder FROM upgrade.leases WHERE name = 'cluster'")
        .one()
        .getString(0);
  }
}
