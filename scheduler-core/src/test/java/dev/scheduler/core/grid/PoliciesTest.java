package dev.scheduler.core.grid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.task.QueueKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoliciesTest {
  private static final long HOUR_MS = 3_600_000;

  @ParameterizedTest
  @ValueSource(strings = {"shared", "dedicated"})
  void aTenantThatWasIdleGetsNoCredit(String policy) {
    Farm farm = new Farm(Map.of("allocation", policy));
    farm.hire(1, 1);
    farm.submit("steady", 1_000_000, 100);
    farm.pass(300_000);

    farm.busyMs.clear();
    farm.submit("late", 1_000_000, 100);
    farm.pass(40_000);

    assertThat(farm.share("late")).isBetween(0.45, 0.55);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared", "dedicated"})
  void aReservationStaysFreeForItsTenantAlone(String policy) {
    Farm farm =
        new Farm(Map.of("allocation", policy, "tenants", Map.of("vip", Map.of("reserved", 2))));
    farm.hire(6, 1);
    farm.submit("hog", 100, HOUR_MS);
    farm.pass(5_000);
    assertThat(farm.runningOf("hog")).isEqualTo(4);

    farm.submit("vip", 5, 1_000);
    farm.pass(Farm.STEP_MS);
    assertThat(farm.runningOf("vip")).isEqualTo(2);

    farm.pass(10_000);
    assertThat(farm.running).hasSize(4);
  }

  @Test
  void aRateIsPacedEvenly() {
    Farm farm = new Farm(Map.of("types", Map.of("t", Map.of("rate", "600/m"))));
    farm.hire(1, 100);
    farm.submit("a", 50, 10);

    farm.pass(6_000);

    assertThat(farm.started)
        .extracting(Farm.Run::startedMs)
        .isEqualTo(LongStream.range(0, 50).map(n -> n * 100).boxed().toList());
  }

  @Test
  void onlyTasksThatLackJustASlotAreDesired() {
    Farm farm =
        new Farm(
            Map.of(
                "tenants",
                Map.of("capped", Map.of("maxRunning", 3), "paused", Map.of("paused", true))));
    farm.hire(1, 2);
    Stream.of("capped", "paused", "free").forEach(tenant -> farm.submit(tenant, 10, HOUR_MS));

    farm.pass(100);

    assertThat(farm.pool.usage(farm.nowMs))
        .isEqualTo(
            Map.of(
                "capped",
                new Usage(9, 1, 1, 3),
                "paused",
                new Usage(10, 0, 0, 0),
                "free",
                new Usage(9, 1, 1, 10)));
  }

  @Test
  void onlyAsManyDedicatedWorkersDrainAsTheNewcomerNeedsAndTheyReturn() {
    Farm farm = new Farm(Map.of("allocation", "dedicated"));
    farm.hire(10, 4);
    for (int i = 0; i < 40; i++) {
      farm.submit("first", 1, 1_000);
      farm.pass(20);
    }
    farm.submit("first", 1_000_000, 1_000);
    farm.pass(1_000);

    farm.submit("second", 3, 1_000);
    farm.pass(5_000, () -> assertThat(farm.runningOf("first")).isGreaterThanOrEqualTo(36));

    assertThat(farm.started).filteredOn(run -> run.tenant().equals("second")).hasSize(3);
    assertThat(farm.runningOf("first")).isEqualTo(40);
  }

  @Test
  void recyclingRetiresOnlyTheWorkersThatChangeHandsAndTheirReplacementsGoToWhoWaited() {
    Farm farm = new Farm(Map.of("allocation", "dedicated", "recycle", true));
    farm.hire(4, 2);
    farm.submit("first", 1_000_000, 200);
    farm.pass(1_000);

    farm.submit("second", 1_000_000, 200);
    farm.pass(5_000);
    assertThat(farm.retired).hasSize(2);
    farm.hire(2, 2);
    farm.pass(60_000);

    assertThat(farm.retired).hasSize(2);
    assertThat(List.of(farm.runningOf("first"), farm.runningOf("second"))).containsOnly(4L);
  }

  @Test
  void aPoolThatHasMovedStillRetiresAnIdleWorkerThatServedAnotherTenant() {
    Farm farm =
        new Farm(
            Map.of("allocation", "dedicated", "recycle", true),
            new HashMap<>(Map.of("w0", "first")));
    farm.hire(1, 1);

    farm.submit("second", 1, 100);
    farm.pass(1_000);

    assertThat(farm.started).isEmpty();
    assertThat(farm.retired).containsExactly("w0");
  }

  @Test
  void workersThatHoldSeveralTenantsDrainWhenThePoolBecomesDedicated() {
    Farm farm = new Farm(Map.of());
    farm.hire(2, 4);
    farm.submit("a", 1_000_000, 300);
    farm.submit("b", 1_000_000, 700);
    farm.pass(1_000);

    farm.configure(Map.of("allocation", "dedicated"));
    farm.pass(3_000);

    assertThat(List.of(farm.runningOf("a"), farm.runningOf("b"))).containsOnly(4L);
  }

  @Test
  void aTenantWithALongTaskStillGetsItsTurnAtALimitedType() {
    Farm farm =
        new Farm(
            Map.of(
                "types",
                Map.of("t", Map.of("rate", "10/s")),
                "tenants",
                Map.of("acme", Map.of("weight", 3))));
    farm.hire(1, 40);
    farm.submit(new QueueKey("p", "acme", "render", 0), 10, HOUR_MS);
    farm.submit("globex", 1_000_000, 50);
    farm.pass(2_000);
    farm.started.clear();
    farm.submit("acme", 1_000_000, 50);
    farm.pass(20_000);
    assertThat(farm.started)
        .filteredOn(run -> run.tenant().equals("acme"))
        .hasSizeBetween(145, 155);
  }

  @Test
  void tenantsThatComeAndGoDoNotStarveOneWithABacklog() {
    Farm farm = new Farm(Map.of());
    farm.hire(1, 1);
    farm.submit("steady", 1_000_000, 2_000);
    for (int visitor = 0; visitor < 100; visitor++) {
      farm.submit("visitor-" + visitor, visitor < 3 ? 2 : 1, 2_000);
      farm.pass(2_000);
    }
    assertThat(farm.started).filteredOn(run -> run.tenant().equals("steady")).hasSizeGreaterThan(4);
  }

  @Test
  void aSlotThatAStaleAttemptFillsIsNoReserve() {
    Farm farm = new Farm(Map.of("tenants", Map.of("vip", Map.of("reserved", 2))));
    farm.hire(1, 10);
    farm.pool.dispatch().vacancy("w0", new Vacancy(3, null, true));
    farm.submit("hog", 100, HOUR_MS);
    farm.pass(1_000);
    assertThat(farm.runningOf("hog")).isEqualTo(1);
  }

  @Test
  void grantsThatAreNotAnsweredDoNotPileUpUnderARate() {
    Farm farm = new Farm(Map.of("types", Map.of("t", Map.of("rate", "10/s"))));
    farm.hire(1, 100);
    farm.submit("a", 1_000, HOUR_MS);
    for (; farm.nowMs < 4_000; farm.nowMs += Farm.STEP_MS) {
      farm.pool.allocate(farm.nowMs);
    }
    assertThat(farm.pool.usage(farm.nowMs).get("a").slots()).isEqualTo(10);
  }

  @Test
  void recyclingBindsAndRetiresOnlyAsManyWorkersAsATenantCanUse() {
    Farm farm =
        new Farm(
            Map.of(
                "allocation",
                "dedicated",
                "recycle",
                true,
                "tenants",
                Map.of("capped", Map.of("maxRunning", 1))));
    farm.hire(20, 4);
    farm.submit("first", 1, 100);
    farm.pass(1_000);
    assertThat(farm.bindings).hasSize(1);
    farm.submit("first", 80, 100);
    farm.pass(20_000);
    farm.submit("capped", 1_000, 100);
    farm.pass(5_000);
    assertThat(farm.retired).hasSize(1);
  }

  @Test
  void aWorkerThatServedBeforeRecyclingWasTurnedOnIsBoundToo() {
    Farm farm = new Farm(Map.of());
    farm.hire(1, 1);
    farm.submit("first", 1, 100);
    farm.pass(1_000);
    farm.configure(Map.of("allocation", "dedicated", "recycle", true));
    farm.pass(1_000);
    assertThat(farm.bindings).isEqualTo(Map.of("w0", "first"));
  }

  @Test
  void underRecyclingTheReserveIsAWorkerThatItsTenantMayUse() {
    Farm farm =
        new Farm(
            Map.of(
                "allocation",
                "dedicated",
                "recycle",
                true,
                "tenants",
                Map.of("vip", Map.of("reserved", 1))));
    farm.hire(2, 1);
    farm.submit("first", 1, 100);
    farm.pass(1_000);
    farm.submit("second", 1, HOUR_MS);
    farm.pass(1_000);
    assertThat(farm.retired).hasSize(1);
    farm.submit("vip", 1, HOUR_MS);
    farm.pass(Farm.STEP_MS);
    assertThat(farm.runningOf("vip")).isEqualTo(1);
  }

  @Test
  void aDrainThatALongTaskHoldsUpIsJoinedByAnother() {
    Farm farm = new Farm(Map.of("allocation", "dedicated"));
    farm.hire(1, 2);
    farm.submit("first", 1, HOUR_MS);
    farm.pass(100);
    farm.submit("first", 1_000_000, 1_000);
    farm.pass(500);
    farm.hire(3, 2);
    farm.pass(100);
    farm.submit("second", 1, 1_000);
    farm.pass(15_000);
    assertThat(farm.started).filteredOn(run -> run.tenant().equals("second")).hasSize(1);
  }

  @Test
  void onlyAsManyWorkersDrainAsANewReservationNeeds() {
    Farm farm = new Farm(Map.of("allocation", "dedicated"));
    farm.hire(5, 2);
    for (int i = 0; i < 5; i++) {
      farm.submit("first", 1, HOUR_MS);
      farm.pass(Farm.STEP_MS);
      farm.submit("first", 1, 1_000);
      farm.pass(Farm.STEP_MS);
    }
    farm.submit("first", 1_000_000, 1_000);
    farm.configure(
        Map.of("allocation", "dedicated", "tenants", Map.of("vip", Map.of("reserved", 1))));
    farm.pass(5_000);
    assertThat(farm.runningOf("first")).isEqualTo(9);
  }
}
