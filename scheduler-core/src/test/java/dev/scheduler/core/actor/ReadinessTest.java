package dev.scheduler.core.actor;

import static dev.scheduler.core.wire.Holding.Phase.RECOVERING;
import static dev.scheduler.core.wire.Holding.Phase.RUNNING;
import static dev.scheduler.core.wire.Holding.Phase.UNOWNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.time.Duration;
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

  @Test
  void aStandbyIsNotReadyWhileOnlyOthersReachKafka() {
    assertThat(standbyObstacle(false, true, 0)).isEmpty();
    assertThat(standbyObstacle(false, true, 6)).get().asString().contains("cannot reach Kafka");
    assertThat(standbyObstacle(true, true, 8)).isEmpty();
  }

  @Test
  void aStandbyStaysReadyWhileKafkaIsDownForAll() {
    assertThat(standbyObstacle(false, true, 0)).isEmpty();
    assertThat(standbyObstacle(false, false, 2)).isEmpty();
    assertThat(standbyObstacle(false, false, 60)).isEmpty();
    assertThat(standbyObstacle(false, true, 62)).isEmpty();
  }

  private Optional<String> standbyObstacle(boolean reaches, boolean anotherReaches, int second) {
    readiness.kafkaProbed(reaches, anotherReaches, Duration.ofSeconds(second).toNanos());
    readiness.update(
        new Message.Presence("here", "", false, true, true, List.of(), 2, 2, reaches, 0),
        List.of(),
        false);
    return readiness.notReady();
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
