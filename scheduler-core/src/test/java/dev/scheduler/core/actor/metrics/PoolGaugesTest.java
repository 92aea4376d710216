package dev.scheduler.core.actor.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.pool.PoolView;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolGaugesTest {
  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
  private final AtomicInteger named = new AtomicInteger();

  @Test
  void poolsWithNoWorkersNameFewTenantsTogetherAndLeaveRoomForOthers() {
    List<PoolGauges> all = IntStream.range(0, 30).mapToObj(i -> show("unstaffed-" + i, 0)).toList();

    assertThat(registry.find("scheduler.tenant.tasks.ready").gauges())
        .hasSize(PoolGauges.NAMED_IN_UNSTAFFED + 30);
    assertThat(
            registry
                .get("scheduler.tenant.tasks.ready")
                .tags("pool", "unstaffed-29", "tenant", "(others)")
                .gauge()
                .value())
        .isEqualTo(150);
    show("staffed", 1);
    assertThat(registry.find("scheduler.tenant.tasks.ready").tag("pool", "staffed").gauges())
        .hasSize(PoolGauges.NAMED_TENANTS + 1);

    all.forEach(PoolGauges::close);
    assertThat(named).hasValue(PoolGauges.NAMED_TENANTS);
  }

  private PoolGauges show(String pool, int slots) {
    Map<String, Usage> tenants = new HashMap<>();
    IntStream.range(0, 150).forEach(i -> tenants.put("tenant-" + i, new Usage(1, 0, 0, 1)));
    PoolGauges gauges = new PoolGauges(registry, pool, named);
    gauges.set(new PoolView(List.of(), List.of(), new Usage(150, 0, slots, 150), tenants));
    return gauges;
  }
}
