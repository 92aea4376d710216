package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.wire.Holding;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any actor message may be lost (rule 16). */
class SweeperTest extends Stage {
  private final AtomicInteger dropped = new AtomicInteger();

  /** Which messages are lost, and how many of them. */
  record Loss(String name, int times, Predicate<Object> picks) {
    static <T> Loss first(Class<T> kind, Predicate<T> which) {
      return new Loss(
          kind.getName().replaceAll(".*\\.", ""),
          1,
          message -> kind.isInstance(message) && which.test(kind.cast(message)));
    }

    static <T> Loss every(Class<T> kind, Predicate<T> which) {
      Loss first = first(kind, which);
      return new Loss(first.name(), Integer.MAX_VALUE, first.picks());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Loss> repaired() {
    return Stream.of(
        Loss.every(Guardian.Assigned.class, message -> !message.swept()),
        Loss.every(Guardian.Standing.class, message -> !message.swept()),
        Loss.every(Guardian.Reconciled.class, message -> !message.swept()),
        Loss.first(IntakeActor.Read.class, message -> true),
        Loss.every(IntakeActor.Progress.class, message -> !message.swept()),
        Loss.first(PartitionActor.Records.class, message -> true),
        Loss.first(
            PartitionActor.FromPool.class,
            message -> message.request().body() instanceof PoolRequest.Grant),
        Loss.first(PoolActor.Updated.class, message -> !message.update().changes().isEmpty()),
        Loss.every(PoolActor.VacancyChanged.class, message -> !message.swept()),
        Loss.every(PoolActor.Attended.class, message -> !message.swept()),
        Loss.first(SlaveActor.Heard.class, message -> true),
        Loss.every(SlaveActor.Lease.class, message -> true));
  }

  /** Their callers ask again, or a later message says the same, so nothing is left to repair. */
  static Stream<Loss> repeated() {
    return Stream.of(
        Loss.first(Guardian.ToPool.class, message -> true),
        Loss.first(Guardian.Rerouted.class, message -> true),
        Loss.first(PartitionActor.Ask.class, message -> message.call() instanceof Call.Report),
        Loss.first(PoolActor.Polled.class, message -> true),
        Loss.first(SlaveActor.Polled.class, message -> true));
  }

  @BeforeEach
  void hurry() {
    sweepEvery = Duration.ofMillis(50);
  }

  @ParameterizedTest
  @MethodSource("repaired")
  void aTaskRunsThoughMessagesAreLostAndTheRepairIsCounted(Loss loss) {
    startLosing(loss);

    run("a");
    setLease("1m");

    eventually().until(() -> count("sweeper.repairs") > 0);
    assertThat(dropped).hasPositiveValue();
    eventually().until(() -> poll(1, Set.of(), 0).leaseMs() == 60_000 && view().slots() == 1);
    eventually().until(() -> actors.cluster().partitions().get(0).phase() == Holding.Phase.RUNNING);
  }

  @ParameterizedTest
  @MethodSource("repeated")
  void aTaskRunsThoughACallIsLost(Loss loss) {
    startLosing(loss);

    run("a");

    assertThat(dropped).hasPositiveValue();
  }

  @Test
  void aDueEntryThatIsRemovedBehindThePartitionsBackIsPutBack() {
    checkpointEveryMs = 20;
    startAndAwaitReady();
    topic.add("a");
    eventually().until(() -> topic.committed.offset() == 1);
    kit.stop(guardian);
    assertThat(store.rows(Table.DUE).values())
        .singleElement()
        .asInstanceOf(InstanceOfAssertFactories.LIST)
        .hasSize(1);
    store
        .rows(Table.DUE)
        .keySet()
        .forEach(
            shelf ->
                store
                    .write(shelf, List.of(new Change.Drop()), System.currentTimeMillis() * 1_000)
                    .join());

    startAndAwaitReady();

    assertThat(succeed(take("a"))).isTrue();
    assertThat(count("sweeper.repairs")).isEqualTo(1);
  }

  @Test
  void anIdleOwnerFindsOutThatItsEpochHasPassed() {
    startAndAwaitReady();

    store.claim(0, "elsewhere").join();

    eventually().until(() -> store.epoch(0).join() == 3);
  }

  @Test
  void withoutFaultsNothingIsRepaired() {
    sweepEvery = Duration.ofMillis(1);
    checkpointEveryMs = 5;
    startAndAwaitReady();

    for (int i = 0; i < 200; i++) {
      run("task-" + i);
    }

    assertThat(count("sweeper.repairs")).isZero();
  }

  private void startLosing(Loss loss) {
    LossyMailbox.LOSSES.put(
        kit.system().name(),
        message -> loss.picks().test(message) && dropped.incrementAndGet() <= loss.times());
    startAndAwaitReady();
  }

  /** As a worker does, it makes each call again until that is answered. */
  private void run(String id) {
    topic.add(id);
    ConditionFactory patiently = eventually().pollDelay(Duration.ZERO).ignoreExceptions();
    Token token =
        patiently
            .until(() -> poll(1, Set.of(), 500).tasks(), tasks -> !tasks.isEmpty())
            .get(0)
            .token();
    assertThat(token.key().id()).isEqualTo(id);
    assertThat(patiently.until(() -> succeed(token), answered -> true)).isTrue();
  }
}
