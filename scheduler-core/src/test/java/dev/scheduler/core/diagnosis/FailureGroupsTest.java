package dev.scheduler.core.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.scheduler.core.diagnosis.tables.FailureTable;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.store.FakeStore;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FailureGroupsTest {
  private static final long NOW_MS = 1_800_000_000_000L;

  private final FailureGroups groups = new FailureGroups(500);

  @Test
  void onePoolsFloodDoesNotHideAnothersError() {
    IntStream.range(0, 5_000).forEach(n -> groups.add(failure("noisy", "type", "error " + n)));
    groups.add(failure("quiet", "type", "no ink"));

    assertThat(groups.take())
        .hasSize(502)
        .extracting(Failure::work, Failure::signature, Failure::count)
        .contains(
            tuple(new Work("quiet", "type"), "no ink", 1L),
            tuple(new Work("noisy", "type"), "(others)", 4_500L));
  }

  @Test
  void pastEveryLimitOfGroupsEachPoolKeepsItsCount() {
    IntStream.range(0, 30_000)
        .forEach(n -> groups.add(failure("pool-" + n / 30, "type-" + n, "error")));

    List<Failure> all = groups.take();
    assertThat(all).hasSizeLessThanOrEqualTo(2_000);
    for (String pool : List.of("pool-0", "pool-20", "pool-999")) {
      assertThat(count(all.stream().filter(one -> one.work().pool().equals(pool)).toList()))
          .isEqualTo(30);
    }
  }

  @Test
  void endlessPoolsAreBoundedAndStillCounted() {
    IntStream.range(0, 30_000)
        .forEach(n -> groups.add(of("tenant", failure("pool-" + n, "type", "error"))));

    List<Failure> all = groups.take();
    assertThat(all).hasSize(groups.capacity());
    assertThat(count(all)).isEqualTo(30_000);
  }

  @Test
  void theTableReadsEveryWritersRowsOfABusyHour() {
    FailureTable table = new FailureTable(new FakeStore(() -> NOW_MS));
    for (int writer = 0; writer < 12; writer++) {
      String pool = "pool-" + writer;
      table
          .put(
              "writer-" + writer,
              IntStream.range(0, 500).mapToObj(n -> failure(pool, "type", "error " + n)).toList(),
              NOW_MS)
          .join();
    }

    List<Failure> read = table.since(NOW_MS - 1, NOW_MS).join();
    assertThat(read.size()).isEqualTo(6_000);
    assertThat(count(read)).isEqualTo(6_000);
  }

  private static long count(List<Failure> failures) {
    return failures.stream().mapToLong(Failure::count).sum();
  }

  private static Failure failure(String pool, String type, String signature) {
    TaskKey task = new TaskKey("default", "", "id");
    return new Failure(
        new Work(pool, type), signature, "", 1, 0, NOW_MS, NOW_MS, task, signature, "");
  }

  @Test
  void manyTenantsThatFailAlikeKeepTheirSignature() {
    IntStream.range(0, 10_000)
        .forEach(n -> groups.add(of("tenant-" + n, failure("pool", "type", "error"))));

    assertThat(FailureGroups.acrossTenants(groups.take()))
        .singleElement()
        .extracting(Failure::signature, Failure::count)
        .containsExactly("error", 10_000L);
  }

  @Test
  void theAdviceForASpikePausesTheOneTenantThatFails() {
    Failure one = failure("pool", "type", "error");
    Function<IntFunction<String>, String> advice =
        tenant ->
            new TaskFindings(1)
                .of(
                    one.work(),
                    new Effort(40, 20, 0),
                    Baseline.NONE,
                    IntStream.range(0, 20).mapToObj(n -> of(tenant.apply(n), one)).toList(),
                    1)
                .findFirst()
                .orElseThrow()
                .advice();

    assertThat(advice.apply(n -> "acme")).endsWith("pools pause pool --tenant acme");
    assertThat(advice.apply(n -> "tenant-" + n % 2)).endsWith("pools pause pool --type type");
  }

  private static Failure of(String tenant, Failure one) {
    return new Failure(
        one.work(),
        one.signature(),
        one.label(),
        one.count(),
        one.dead(),
        one.firstAtMs(),
        one.lastAtMs(),
        one.task(),
        one.error(),
        tenant);
  }
}
