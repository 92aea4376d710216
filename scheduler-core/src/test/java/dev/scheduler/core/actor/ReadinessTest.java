package dev.scheduler.core.actor;

import static dev.scheduler.core.wire.Holding.Phase.RECOVERING;
import static dev.scheduler.core.wire.Holding.Phase.RUNNING;
import static dev.scheduler.core.wire.Holding.Phase.UNOWNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReadinessTest {
  private final Readiness readiness = new Readiness();

  @Test
  void onePartitionThatMovesLeavesTheInstanceReady() {
    assertThat(obstacleWith(RUNNING, RECOVERING)).hasValue("1 of 2 partitions are recovering");
    assertThat(obstacleWith(RUNNING, RUNNING)).isEmpty();
    assertThat(obstacleWith(RUNNING, UNOWNED)).isEmpty();
    assertThat(obstacleWith(RUNNING, RECOVERING)).isEmpty();
  }

  @Test
  void anInstanceThatLostAllItsPartitionsIsReadyOnlyOnceTheyAreLoaded() {
    assertThat(obstacleWith(RUNNING, RUNNING)).isEmpty();
    assertThat(obstacleWith(UNOWNED, UNOWNED)).get().asString().contains("lost all");
    assertThat(obstacleWith(RECOVERING, RECOVERING)).hasValue("2 of 2 partitions are recovering");
    assertThat(obstacleWith(RUNNING, RUNNING)).isEmpty();
  }

  private Optional<String> obstacleWith(Holding.Phase first, Holding.Phase second) {
    List<Holding> assigned = List.of(holding(0, first), holding(1, second));
    readiness.update(
        new Message.Presence("here", "", false, true, true, assigned, 2, 2, true, 2),
        assigned,
        false);
    return readiness.notReady();
  }

  private static Holding holding(int partition, Holding.Phase phase) {
    return new Holding(partition, phase == RUNNING ? 1 : 0, phase);
  }
}
