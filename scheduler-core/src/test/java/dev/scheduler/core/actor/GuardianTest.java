package dev.scheduler.core.actor;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The Guardian and all the actors under it, over a fake store and a fake topic. */
class GuardianTest extends Stage {
  @Test
  void aConsumerThatThrowsIsRestartedAndReadinessFailsMeanwhile() {
    startAndAwaitReady();
    topic.add("before");
    Token token = take("before");

    topic.admits = false;
    topic.inPoll.add(
        () -> {
          throw new IllegalStateException("a broken consumer");
        });
    eventually().until(() -> topic.readers.get() == 2);
    assertThat(topic.closedReaders).hasValue(1);
    eventually().until(() -> actors.notReady().orElse("").contains("consumer group"));

    topic.add("after");
    topic.admits = true;
    awaitReady();
    assertThat(succeed(token)).isTrue();
    assertThat(take("after")).isNotNull();
  }

  @Test
  void aConsumerThatStallsIsRestartedAndReadinessFailsMeanwhile() {
    startAndAwaitReady();
    AtomicReference<String> reason = new AtomicReference<>();

    topic.inPoll.add(
        () -> {
          actors.readiness.intakePolledAtNanos =
              System.nanoTime() - Duration.ofMinutes(1).toNanos();
          reason.set(actors.notReady().orElse("ready"));
          topic.interrupted.join();
          throw new IllegalStateException("woken up");
        });

    eventually().until(() -> topic.readers.get() == 2);
    assertThat(reason).hasValue("the Kafka consumer has stalled");
    awaitReady();
    topic.add("after");
    assertThat(take("after")).isNotNull();
  }

  @Test
  void aPartitionWhoseFirstReadsFailIsNotRunningUntilItIsLoaded() {
    AtomicInteger failed = new AtomicInteger();
    AtomicReference<String> broken = new AtomicReference<>("scan|get");
    start(
        storeWith(
            method ->
                method.matches(broken.get())
                    ? failedFuture(
                        new IllegalStateException("no quorum " + failed.incrementAndGet()))
                    : null));

    eventually().until(() -> failed.get() >= 3);
    assertThat(actors.notReady()).hasValue("1 of 1 partitions are recovering");
    assertThat(directory.partitions().call(0, null, new Call.Epoch())).isCompletedExceptionally();

    broken.set("");
    awaitReady();
    assertThat(directory.partitions().call(0, null, new Call.Epoch()).join()).isEqualTo(1);
    assertThat(count("actor.restarts", "actor", "Partition"))
        .as("restarts for a recoverable failure")
        .isZero();
  }

  @Test
  void aFencedPartitionTakesOverAgainOnlyAfterKafkaAcceptsACommit() {
    startAndAwaitReady();
    topic.add("a");
    Token token = take("a");

    fence();
    eventually().until(() -> topic.refusedCommits.get() >= 2);
    assertThat(store.epoch(0).join()).isEqualTo(2);
    assertThat(actors.notReady()).isPresent();

    topic.admits = true;
    awaitReady();
    assertThat(directory.partitions().call(0, null, new Call.Epoch()).join()).isEqualTo(3);
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void recordsFetchedForTheEpochBeforeDoNotStopIntakeG1() {
    startAndAwaitReady();
    topic.add("a");
    assertThat(read("a")).isInstanceOf(Answer.Found.class);
    fence();

    // One poll lasts through the takeover, and the fetch after it ends elsewhere.
    topic.afterAcceptedCommit.add(
        () -> {
          awaitReady();
          topic.add("b");
        });
    topic.onRead.add(() -> topic.add("c"));
    topic.admits = true;
    eventually().until(() -> topic.end().offset() == 3);

    assertThat(List.of(read("b"), read("c"))).hasOnlyElementsOfType(Answer.Found.class);
  }

  @Test
  void aSlaveThatFailsRecoversItsAttemptsFromTheNextPollG7() {
    startAndAwaitReady();
    topic.add("a");
    Token token = take("a");

    Poll malformed = new Poll("w", 1, null, 0, null, null, false);
    directory.local.toPool("default", new PoolActor.Polled(malformed, new CompletableFuture<>()));
    // The failed Slave's slots are forgotten, until the worker polls its successor.
    eventually().until(() -> view().slots() == 0);

    assertThat(take("a")).isEqualTo(token);
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void aPoolThatFailsKeepsItsSettingsAndLearnsItsAttemptsAgainG7() {
    startAndAwaitReady();
    setLease("1m");
    topic.add("a");
    Token token = take("a");
    topic.add("b");

    Update malformed = new Update(99, 1, 1, Update.FULL, 0, Map.of(), List.of(), List.of());
    directory.local.toPool("default", new PoolActor.Updated(malformed));
    eventually().ignoreExceptions().until(() -> view().slots() == 0 && view().running() == 1);

    Poll.Work work = poll(2, Set.of(token));
    assertThat(work.tasks()).extracting(task -> task.token().key().id()).containsExactly("b");
    assertThat(work.cancel()).isEmpty();
    assertThat(work.leaseMs()).isEqualTo(60_000);
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void aRevokedPartitionRunsWhatItHasStoredUntilItIsFenced() {
    startAndAwaitReady();
    topic.add("a");
    assertThat(read("a")).isInstanceOf(Answer.Found.class);

    actors.leave();
    eventually().until(() -> topic.closedReaders.get() == 1);
    assertThat(actors.notReady()).hasValue("this instance is shutting down");
    assertThat(succeed(take("a"))).isTrue();

    store.claim(0, "elsewhere").join();
    assertThat(directory.partitions().call(0, null, new Call.Epoch())).failsWithin(PATIENCE);
    eventually()
        .until(() -> directory.local.partitions.isEmpty() && directory.local.pools.isEmpty());
  }

  /** Another instance gets the partition, from Kafka and in the store, and this one finds out. */
  private void fence() {
    topic.admits = false;
    store.claim(0, "elsewhere").join();
    Futures.orElse(directory.partitions().call(0, null, new Call.Epoch()), neverAnswered -> {});
    eventually().until(() -> actors.notReady().isPresent());
  }

  private Answer read(String id) {
    Call.Act get = new Call.Act(new TaskKey("default", "", id), Action.READ);
    return directory.partitions().call(0, topic.end(), get).join();
  }
}
