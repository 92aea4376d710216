package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.SetupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Unexpected and unrecoverable failures. GuardianTest has the recoverable ones. */
class SupervisionTest extends Stage {
  @BeforeEach
  void hurry() {
    supervision =
        new Supervision(Duration.ofMillis(5), 2, Duration.ofMinutes(1), Duration.ofMillis(300));
  }

  @Test
  void aPartitionIsRestartedUpToTheLimitAndThenGoesToTheGuardian() {
    AtomicInteger claims = new AtomicInteger();
    start(
        storeWith(
            method -> {
              if (method.equals("claim") && claims.incrementAndGet() <= 3) {
                throw new IllegalStateException("a bug");
              }
              return null;
            }));
    topic.add("a");

    awaitReady();

    assertThat(count("actor.restarts", "actor", "Partition")).isEqualTo(2);
    assertThat(count("actor.escalations")).isEqualTo(1);
    assertThat(succeed(take("a"))).isTrue();
  }

  @Test
  void intakeIsRestartedUpToTheLimitAndThenGoesToTheGuardian() {
    for (int i = 0; i < 3; i++) {
      topic.inPoll.add(
          () -> {
            throw new IllegalStateException("a bug");
          });
    }
    start(store);
    topic.add("a");

    eventually().until(() -> topic.readers.get() == 4);
    awaitReady();

    assertThat(count("actor.restarts", "actor", "Intake")).isEqualTo(2);
    assertThat(count("actor.escalations")).isEqualTo(1);
    assertThat(succeed(take("a"))).isTrue();
  }

  @Test
  void aPoolThatKeepsFailingRestsAndThenAdoptsItsAttemptsG7() {
    startAndAwaitReady();
    topic.add("a");
    Token token = take("a");

    for (int i = 0; i < 3; i++) {
      int failures = i;
      eventually().until(() -> count("actor.restarts", "actor", "Pool") == failures);
      directory.toPool(
          "default", new Update(99, 1, 1, Update.FULL, 0, Map.of(), List.of(), List.of()));
    }

    eventually().until(() -> count("actor.escalations") == 1);
    eventually().ignoreExceptions().until(() -> view().running() == 1);
    assertThat(poll(1, Set.of(token), 0).cancel()).isEmpty();
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void slavesThatKeepFailingFailTheirPool() {
    startAndAwaitReady();

    for (int i = 0; i <= Slaves.FAILURES_PER_PERIOD; i++) {
      Poll malformed = new Poll("w" + i, 1, null, 0, null, null, false);
      directory.local.toPool("default", new PoolActor.Polled(malformed, new CompletableFuture<>()));
    }

    eventually().until(() -> count("actor.restarts", "actor", "Pool") == 1);
    assertThat(count("actor.restarts", "actor", "Slave")).isEqualTo(Slaves.FAILURES_PER_PERIOD + 1);
    topic.add("a");
    assertThat(succeed(take("a"))).isTrue();
  }

  @Test
  void anUnrecoverableFailureEndsAllActorsWithItsCause() {
    startAndAwaitReady();

    topic.inPoll.add(
        () -> {
          throw new SetupException("Kafka refused the credentials");
        });

    kit.createTestProbe().expectTerminated(guardian, PATIENCE);
    assertThat(actors.fatal().orElseThrow()).hasMessage("Kafka refused the credentials");
    assertThat(topic.readers).hasValue(1);
    assertThat(actors.notReady()).isPresent();
  }
}
