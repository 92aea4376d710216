package dev.scheduler.core.actor;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import akka.actor.testkit.typed.javadsl.ActorTestKit;
import akka.actor.testkit.typed.javadsl.TestProbe;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.store.FakeStore;
import dev.scheduler.core.store.Futures;
import dev.scheduler.core.store.Store;
import dev.scheduler.core.task.Event;
import dev.scheduler.core.task.Outcome;
import dev.scheduler.core.task.TaskKey;
import dev.scheduler.core.task.Token;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The Guardian and all the actors under it, over a fake store and a fake topic. */
class GuardianTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final long HOUR_MS = Duration.ofHours(1).toMillis();

  private final ActorTestKit kit = ActorTestKit.create(ConfigFactory.empty());
  private final FakeStore store = new FakeStore(System::currentTimeMillis);
  private final FakeTopic topic = new FakeTopic();
  private Directory directory;

  @AfterEach
  void stop() {
    topic.interrupted.complete(null);
    kit.shutdownTestKit();
  }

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
    assertThat(directory.notReady()).get().asString().contains("consumer group");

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
          directory.intakePolledAtNanos = System.nanoTime() - Duration.ofMinutes(1).toNanos();
          reason.set(directory.notReady().orElse("ready"));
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
        (Store)
            Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> {
                  if (!method.getName().matches(broken.get())) {
                    return method.invoke(store, arguments);
                  }
                  failed.incrementAndGet();
                  return failedFuture(new IllegalStateException("no quorum"));
                }));

    eventually().until(() -> failed.get() >= 3);
    assertThat(directory.notReady()).hasValue("1 of 1 partitions are recovering");
    assertThat(directory.call(0, null, new Call.Epoch())).isCompletedExceptionally();

    broken.set("");
    awaitReady();
    assertThat(directory.call(0, null, new Call.Epoch()).join()).isEqualTo(1);
  }

  @Test
  void aFencedPartitionTakesOverAgainOnlyAfterKafkaAcceptsACommit() {
    startAndAwaitReady();
    topic.add("a");
    Token token = take("a");

    fence();
    eventually().until(() -> topic.refusedCommits.get() >= 2);
    assertThat(store.epoch(0).join()).isEqualTo(2);
    assertThat(directory.notReady()).isPresent();

    topic.admits = true;
    awaitReady();
    assertThat(directory.call(0, null, new Call.Epoch()).join()).isEqualTo(3);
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
    directory.toPool("default", new PoolActor.Polled(malformed, new CompletableFuture<>()));
    // The failed Slave's slots are forgotten, until the worker polls its successor.
    eventually().until(() -> view().slots() == 0);

    assertThat(take("a")).isEqualTo(token);
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void aPoolThatFailsKeepsItsSettingsAndLearnsItsAttemptsAgainG7() {
    startAndAwaitReady();
    directory.patch("default", new PoolSettings.Patch(null, 60_000L)).join();
    topic.add("a");
    Token token = take("a");
    topic.add("b");

    Update malformed = new Update(99, 1, 1, Update.FULL, 0, Map.of(), List.of(), List.of());
    directory.toPool("default", new PoolActor.Updated(malformed));
    eventually().until(() -> view().slots() == 0 && view().running() == 1);

    Poll.Work work = poll(2, Set.of(token));
    assertThat(work.tasks()).extracting(task -> task.token().key().id()).containsExactly("b");
    assertThat(work.cancel()).isEmpty();
    assertThat(work.leaseMs()).isEqualTo(60_000);
    assertThat(succeed(token)).isTrue();
  }

  private void start(Store used) {
    Clock clock = Clock.systemUTC();
    Environment environment =
        new Environment(
            new PartitionSettings("here", 1, 2, 16 << 20, HOUR_MS, HOUR_MS, HOUR_MS),
            used,
            topic,
            topic::reader,
            new Meters(new SimpleMeterRegistry(), clock),
            clock);
    TestProbe<Directory> probe = kit.createTestProbe();
    kit.spawn(Guardian.create()).tell(new Guardian.Start(environment, probe.ref()));
    directory = probe.receiveMessage(PATIENCE);
  }

  private void startAndAwaitReady() {
    start(store);
    awaitReady();
  }

  private void awaitReady() {
    eventually().until(() -> directory.notReady().isEmpty());
  }

  /** Another instance gets the partition, from Kafka and in the store, and this one finds out. */
  private void fence() {
    topic.admits = false;
    store.claim(0, "elsewhere").join();
    Futures.orElse(directory.call(0, null, new Call.Epoch()), neverAnswered -> {});
    eventually().until(() -> directory.notReady().isPresent());
  }

  private Answer read(String id) {
    Call.Act get = new Call.Act(new TaskKey("default", "", id), Action.READ);
    return directory.call(0, topic.end(), get).join();
  }

  private Token take(String id) {
    List<Assignment> tasks = poll(1, Set.of()).tasks();
    assertThat(tasks).extracting(task -> task.token().key().id()).containsExactly(id);
    assertThat(tasks.get(0).attempt()).isEqualTo(1);
    return tasks.get(0).token();
  }

  private Poll.Work poll(int slots, Set<Token> running) {
    Poll poll = new Poll("w", slots, running, PATIENCE.toMillis(), null, null, false);
    return (Poll.Work) directory.poll("default", poll).join();
  }

  private boolean succeed(Token token) {
    Call.Result result =
        new Call.Result(token, new Outcome(Event.SUCCEEDED, true, null, null, null));
    return directory.call(0, null, new Call.Report(List.of(result))).join().get(0);
  }

  private PoolActor.View view() {
    return directory.patch("default", PoolSettings.Patch.NOTHING).join();
  }

  private static ConditionFactory eventually() {
    return await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .dontCatchUncaughtExceptions();
  }
}
