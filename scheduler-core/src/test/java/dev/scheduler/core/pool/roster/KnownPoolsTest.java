package dev.scheduler.core.pool.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class KnownPoolsTest {
  private final KnownPools pools = new KnownPools();

  @Test
  void aPoolIsNamedUntilItSaysThatItIsUnusedOrFallsSilent() {
    pools.hear(call("quiet", 1, false), 0);
    pools.hear(call("done", 1, false), 0);
    pools.hear(call("busy", 1, false), 0);
    pools.hear(call("done", 1, true), 1_000);
    pools.hear(call("busy", 1, false), 1_000);

    assertThat(pools.inUse(1_000)).containsExactlyInAnyOrder("quiet", "busy");
    assertThat(pools.inUse(KnownPools.FORGET_AFTER_MS + 1)).containsExactly("busy");
  }

  @Test
  void aFormerOwnerChangesNothing() {
    pools.hear(call("pool", 2, false), 0);

    assertThat(pools.hear(call("pool", 1, true), 0)).isFalse();
    assertThat(pools.inUse(0)).containsExactly("pool");
  }

  private static RollCall call(String pool, long epoch, boolean unused) {
    return new RollCall(pool, epoch, Set.of(), Set.of(), false, 0, unused);
  }
}
