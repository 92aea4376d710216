package dev.scheduler.core.grid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.settings.Quota;
import dev.scheduler.core.task.QueueKey;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Both policies, on pools that each seed makes up. */
class PolicyPropertiesTest {
  private static final List<String> TYPES = List.of("a", "b", "c");

  static Stream<Arguments> cases() {
    return Stream.of("shared", "dedicated")
        .flatMap(policy -> IntStream.range(0, 20).mapToObj(seed -> Arguments.of(policy, seed)));
  }

  /** The farm itself checks each start against every limit. */
  @ParameterizedTest
  @MethodSource("cases")
  void noLimitIsExceededNoSlotIdlesAndAllThatMayRunDoes(String policy, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Farm farm =
        new Farm(
            Map.of(
                "allocation",
                policy,
                "tenants",
                Map.of("t0", quota(random), "t1", quota(random), "*", Map.of("weight", 2)),
                "types",
                Map.of("a", quota(random))));
    farm.hire(1 + random.nextInt(3), 1 + random.nextInt(6));
    farm.hire(random.nextInt(3), 1 + random.nextInt(6), "a", "b");

    for (int round = 0; round < 20; round++) {
      farm.submit(
          new QueueKey(
              "p", "t" + random.nextInt(5), TYPES.get(random.nextInt(3)), random.nextInt(3)),
          1 + random.nextInt(15),
          10 + random.nextInt(200));
      farm.pass(10L * random.nextInt(50), () -> assertNothingIdles(farm));
    }
    farm.pass(60_000, () -> assertNothingIdles(farm));

    farm.pending.forEach(
        (queue, left) ->
            assertThat(
                    left == 0
                        || farm.settings.tenant(queue.tenant()).paused()
                        || farm.settings.type(queue.type()).paused())
                .as("%s is done", queue)
                .isTrue());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void sharesOfBusyTimeConvergeOnTheWeightsAndNobodyStarves(String policy, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Map<String, Integer> weights = new TreeMap<>();
    IntStream.range(0, 2 + random.nextInt(4))
        .forEach(i -> weights.put("t" + i, 1 + random.nextInt(5)));
    Farm farm =
        new Farm(
            Map.of(
                "allocation",
                policy,
                "tenants",
                weights.entrySet().stream()
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey, weight -> Map.of("weight", weight.getValue())))));
    // Often there are fewer slots than tenants.
    farm.hire(1 + random.nextInt(4), 1 + random.nextInt(4));
    weights
        .keySet()
        .forEach(
            tenant ->
                farm.submit(tenant, 1_000_000, List.of(100, 300, 2_000).get(random.nextInt(3))));

    farm.pass(400_000);

    double total = weights.values().stream().mapToInt(weight -> weight).sum();
    weights.forEach(
        (tenant, weight) ->
            assertThat(farm.share(tenant))
                .as(tenant)
                .isPositive()
                .isCloseTo(weight / total, Offset.offset(0.05)));
  }

  private static Map<String, Object> quota(SplittableRandom random) {
    return Map.of(
        "maxRunning",
        random.nextBoolean() ? 1 + random.nextInt(4) : "",
        "rate",
        random.nextBoolean() ? (3 + random.nextInt(20)) + "/s" : "",
        "paused",
        random.nextInt(6) == 0);
  }

  /** A dedicated worker's free slots are its tenant's, so only an empty one counts as idle. */
  private static void assertNothingIdles(Farm farm) {
    boolean dedicated = farm.settings.allocation().equals("dedicated");
    farm.pending.forEach(
        (queue, left) -> {
          if (left > 0
              && open(farm.settings.tenant(queue.tenant()), farm.runningOf(queue.tenant()))
              && open(
                  farm.settings.type(queue.type()),
                  farm.count(attempt -> attempt.queue().type().equals(queue.type())))) {
            farm.workers.forEach(
                (worker, vacancy) ->
                    assertThat(
                            vacancy.takes(queue.type())
                                && farm.runningOn(worker) < (dedicated ? 1 : vacancy.capacity()))
                        .as("%s idles at %d ms while %s waits", worker, farm.nowMs, queue)
                        .isFalse());
          }
        });
  }

  private static boolean open(Quota quota, long running) {
    return !quota.paused() && quota.rate() == null && running < quota.maxRunning();
  }
}
