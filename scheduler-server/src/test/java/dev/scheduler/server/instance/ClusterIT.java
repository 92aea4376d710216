package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import akka.actor.Address;
import akka.actor.ExtendedActorSystem;
import akka.cluster.Cluster;
import akka.cluster.Member;
import akka.cluster.MemberStatus;
import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Three instances of one service, each with one of its three partitions. */
class ClusterIT {
  private static final List<TestService> instances = new ArrayList<>();

  @BeforeAll
  static void start() {
    AkkaLinks.install();
    for (int i = 0; i < TestService.PARTITIONS; i++) {
      instances.add(instance());
    }
  }

  @BeforeEach
  void awaitBalance() {
    for (TestService instance : instances) {
      eventually()
          .untilAsserted(
              () -> {
                JsonNode view = instance.http().get("/v1/cluster").expect(200);
                assertThat(Http.each(view.path("partitions"), "state")).containsOnly("running");
                assertThat(Http.each(view.path("partitions"), "owner"))
                    .containsExactlyInAnyOrderElementsOf(
                        instances.stream().map(ClusterIT::name).toList());
              });
    }
  }

  @AfterAll
  static void stop() {
    instances.forEach(TestService::close);
    AkkaLinks.uninstall();
  }

  @Test
  void largePayloadsGoFromTheirPartitionsToThePollsAndNotThroughThePool() {
    String pool = unique("pool");
    int each = 60;
    int payloadBytes = 100_000;
    http(0).patch("/v1/pools/" + pool, "{'paused':true}").expect(200);
    for (int task = 0; task < each * instances.size(); task++) {
      new PlainWorker(http(0), pool, "w")
          .submit("'payload':'" + "x".repeat(payloadBytes - 2) + "'");
    }
    http(0).patch("/v1/pools/" + pool, "{'paused':false}").expect(200);
    List<Double> before = bytesCarried();

    for (int task = 0; task < each * instances.size(); task++) {
      PlainWorker worker = new PlainWorker(http(task / each), pool, "w" + task / each);
      JsonNode taken = worker.take();
      assertThat(taken.path("payload").asText()).hasSize(payloadBytes - 2);
      // It asks for nothing more, so that its slot is given no task that it does not take.
      worker.poll("'slots':0,'wait':'0'," + PlainWorker.running(taken)).expect(200);
      worker.finish(taken, "succeeded");
    }

    // An instance sends two thirds of its partition's payloads, and gets two thirds of its
    // worker's:
    // 4/3 of a share. If they went through it, the pool's would carry 4 shares.
    List<Double> after = bytesCarried();
    List<Double> shares =
        IntStream.range(0, instances.size())
            .mapToObj(index -> (after.get(index) - before.get(index)) / each / payloadBytes)
            .toList();
    System.out.println("Each instance carried so many shares of the payloads: " + shares);
    assertThat(shares).allSatisfy(share -> assertThat(share).isBetween(0.5, 2.3));
  }

  @Test
  void theRegistryIsAmongTheActorsOfOneInstance() {
    eventually()
        .untilAsserted(
            () ->
                assertThat(Http.each(http(0).get("/v1/actors").expect(200).path("actors"), "path"))
                    .containsOnlyOnce("SlaveRegistry"));
  }

  @Test
  void anyInstanceAnswersAnyCallAndAMegabyteCrossesBetweenThem() {
    String pool = unique("pool");
    String payload = "x".repeat(990_000);
    double repairs = repairs();
    for (int first = 0; first < instances.size(); first++) {
      String id = new PlainWorker(http(first), pool, "w").submit("'payload':'" + payload + "'");
      JsonNode task = new PlainWorker(http(first + 1), pool, "w").take();
      new PlainWorker(http(first + 2), pool, "w").finish(task, "succeeded");

      assertThat(task.path("payload").asText()).isEqualTo(payload);
      assertThat(http(first).task(id).path("payload").asText()).isEqualTo(payload);
      assertThat(http(first).list("state=succeeded&pool=" + pool)).hasSize(first + 1);
    }
    assertThat(repairs()).isEqualTo(repairs);
  }

  @Test
  void attemptsTheRosterAndADrainOutliveEveryInstanceG7() {
    PlainWorker worker =
        new PlainWorker(new Http(() -> instances.get(0).url()), unique("pool"), unique("worker"));
    String id = worker.submit();
    JsonNode task = worker.take();
    eventually()
        .until(() -> http(1).post("/v1/workers/" + worker.name() + "/drain", "").status() == 200);

    for (int replaced = 0; replaced < TestService.PARTITIONS; replaced++) {
      instances.remove(0).close();
      instances.add(instance());
      JsonNode reply =
          eventually()
              .until(
                  () -> worker.poll("'wait':'0'," + PlainWorker.running(task)),
                  poll -> poll.status() == 200)
              .expect(200);
      assertThat(reply.path("cancel")).isEmpty();
    }
    awaitBalance();

    eventually()
        .until(
            () ->
                worker
                    .poll("'wait':'1s'," + PlainWorker.running(task))
                    .expect(200)
                    .path("retire")
                    .asBoolean());
    worker.finish(task, "succeeded");
    assertThat(http(2).events(id)).containsExactly("scheduled", "started", "succeeded");
  }

  @Test
  void sharesAndCapsHoldWithAWorkerOnEachInstance() {
    String pool = unique("pool");
    http(0)
        .patch(
            "/v1/pools/" + pool,
            "{'tenants':{'gold':{'weight':3},'capped':{'weight':100,'maxRunning':2}}}")
        .expect(200);
    for (String tenant : List.of("gold", "plain", "capped")) {
      http(1).submit(("{'type':'t','pool':'" + pool + "','tenant':'" + tenant + "'}").repeat(200));
    }
    eventually()
        .until(() -> http(2).get("/v1/pools/" + pool).expect(200).path("ready").asInt() == 600);
    List<Deque<JsonNode>> held =
        Stream.<Deque<JsonNode>>generate(ArrayDeque::new).limit(3).toList();

    // Each worker fills six slots, and then ends its oldest task before it takes another.
    for (int turn = 0; turn < 60; turn++) {
      PlainWorker worker = new PlainWorker(http(turn), pool, "w" + turn % 3);
      Deque<JsonNode> own = held.get(turn % 3);
      if (own.size() == 6) {
        worker.finish(own.remove(), "succeeded");
      }
      own.add(worker.take(own.toArray(JsonNode[]::new)));

      Map<String, Long> running =
          held.stream()
              .flatMap(Deque::stream)
              .collect(
                  Collectors.groupingBy(
                      task -> task.path("tenant").asText(), Collectors.counting()));
      assertThat(running.getOrDefault("capped", 0L)).isLessThanOrEqualTo(2);
      if (turn >= 17) {
        assertThat(running).isEqualTo(Map.of("gold", 12L, "plain", 4L, "capped", 2L));
      }
    }
  }

  @Test
  void anInstanceBeyondThePartitionCountStandsByAndServes() {
    try (TestService fourth = instance()) {
      PlainWorker worker = PlainWorker.inNewPool(fourth.http());
      eventually()
          .untilAsserted(
              () ->
                  assertThat(
                          fourth
                              .http()
                              .get("/v1/cluster")
                              .expect(200)
                              .path("instances")
                              .valueStream()
                              .map(instance -> instance.path("partitions").size()))
                      .containsExactlyInAnyOrder(0, 1, 1, 1));

      String id = worker.submit();

      assertThat(worker.runNext()).isEqualTo(id);
      fourth.http().get("/health/ready").expect(200);
    }
  }

  @Test
  void allInstancesRejoinByThemselvesOnceTheirClusterIdIsReplaced() {
    PlainWorker worker = PlainWorker.inNewPool(http(0));
    worker.submit();
    JsonNode task = worker.take();

    try (CqlSession session = PlainCassandra.connect()) {
      session.execute(
          "UPDATE spare.leases SET holder = 'another' WHERE name = 'cluster 2' IF EXISTS");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(session.execute("SELECT cluster FROM spare.members").all())
                      .extracting(row -> row.getString(0))
                      .filteredOn(cluster -> !cluster.equals("moved"))
                      .hasSize(3)
                      .containsOnly(
                          session
                              .execute("SELECT holder FROM spare.leases WHERE name = 'cluster 2'")
                              .one()
                              .getString(0)));
    }
    awaitBalance();

    worker.finish(task, "succeeded");
  }

  @Test
  void aCutBetweenTwoInstancesPutsOutOnlyTheYoungerUntilItHeals() {
    eventually().until(() -> AkkaLinks.running().stream().allMatch(ClusterIT::allAreUp));
    List<ExtendedActorSystem> byAge =
        AkkaLinks.running().stream()
            .sorted(
                Comparator.comparing(
                    system -> Cluster.get(system).selfMember(), Member.ageOrdering()))
            .toList();
    ExtendedActorSystem older = byAge.get(0);
    Address younger = Cluster.get(byAge.get(1)).selfAddress();

    AkkaLinks.cut(older, younger, true);
    try {
      eventually().until(() -> byAge.get(1).whenTerminated().isCompleted());
      eventually().until(() -> Cluster.get(byAge.get(2)).state().members().size() < 3);
      assertThat(Cluster.get(older).selfMember().status()).isEqualTo(MemberStatus.up());
    } finally {
      AkkaLinks.cut(older, younger, false);
    }

    awaitBalance();
    assertThat(AkkaLinks.running()).contains(older, byAge.get(2));
  }

  private static boolean allAreUp(ExtendedActorSystem system) {
    var members = Cluster.get(system).state().members();
    return members.size() == instances.size()
        && members.forall(member -> member.status().equals(MemberStatus.up()));
  }

  private static TestService instance() {
    return TestService.start(TestService.SPARE, Map.of("memory", "16MiB"));
  }

  private static Http http(int index) {
    return instances.get(index % instances.size()).http();
  }

  private static String name(TestService instance) {
    return instance.url().substring("http://".length());
  }

  private static List<Double> bytesCarried() {
    return instances.stream()
        .map(TestService::http)
        .map(
            http ->
                http.metric("scheduler_cluster_bytes_total{direction=\"sent\"}")
                    + http.metric("scheduler_cluster_bytes_total{direction=\"received\"}"))
        .toList();
  }

  private static double repairs() {
    return instances.stream()
        .mapToDouble(instance -> instance.http().metric("scheduler_sweeper_repairs_total"))
        .sum();
  }
}
