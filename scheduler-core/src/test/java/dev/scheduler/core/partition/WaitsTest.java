package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.diagnosis.FlowWhy;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Listing;
import dev.scheduler.core.query.Status;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitsTest extends FlowRig {
  WaitsTest() {
    super(new Rig());
  }

  @Test
  void theFirstDeadlineOfAWaitHoldsThroughARestartAndARepeatedResult() {
    rig.publish(record("a"));
    Assignment work = startOnly("a");
    suspend(work, sleep("nap", 60_000));
    long untilMs = rig.nowMs + 60_000;
    rig.pass(30_000);
    rig.checkpointAndRestart();
    assertThat(suspend(work, sleep("nap", 60_000))).isTrue();

    rig.pass(untilMs - 1 - rig.nowMs);
    assertThat(rig.get("a").state()).isEqualTo(State.SUSPENDED);
    rig.pass(1);
    assertThat(rig.get("a").state()).isEqualTo(State.RESUMED);
  }

  @Test
  void afterTwentySleepsAFailureGetsTheFirstBackoffAndAllAttemptsAreLeft() {
    rig.publish(record("a", "'expireAfter':'1s'", "'retry':{'maxAttempts':2}"));
    for (int nap = 0; nap < 20; nap++) {
      suspend(startOnly("a"), sleep("nap-" + nap, 100));
    }

    rig.report(startOnly("a").token(), Rig.outcome(Event.FAILED));

    Task task = rig.get("a");
    assertThat(task.state()).isEqualTo(State.RETRYING);
    assertThat(task.attempts()).isOne();
    assertThat(task.dueAtMs() - rig.nowMs).isBetween(1_000L, 1_200L);
  }

  @Test
  void theFirstValueOfAStepStaysAndAnEndedAttemptStoresNothing() {
    rig.publish(record("a"));
    Assignment work = startOnly("a");
    assertThat(report(work, Event.PROGRESSED, steps("rows", "1"))).isTrue();
    assertThat(report(work, Event.RELEASED, steps("rows", "2"))).isTrue();

    assertThat(report(work, Event.PROGRESSED, steps("late", "3"))).isFalse();

    assertThat(startOnly("a").steps()).isEqualTo(Map.of("rows", Bytes.utf8("1")));
  }

  @Test
  void stepsPastTheLimitMakeTheTaskDeadAndItsWorkerIsTold() {
    rig.publish(record("a"));
    Assignment work = startOnly("a");
    String large = "1".repeat(64 * 1024);
    IntStream.range(0, 4)
        .forEach(number -> report(work, Event.PROGRESSED, steps("s" + number, large)));
    assertThat(state("a")).isEqualTo(State.RUNNING);

    assertThat(report(work, Event.PROGRESSED, steps("more", "1"))).isTrue();

    assertThat(rig.get("a").error()).contains("256 KiB");
    assertThat(rig.heard.updates.stream().flatMap(update -> update.changes().stream()))
        .contains(new AttemptChange.Ended(work.token(), "worker", false));
  }

  @Test
  void anEarlySignalMakesNoTaskAndEndsEveryWaitForItsName() {
    rig.publish(signal("a", "go", "1"), signal("a", "go", "2"));
    rig.checkpointAndRestart();
    assertThat(rig.act("a", Action.READ)).isEqualTo(new Answer.Missing());

    rig.publish(record("a"));
    suspend(startOnly("a"), signals("first", "stop", "go"));
    suspend(startOnly("a"), signals("second", "go"));

    assertThat(step(startOnly("a"), "second"))
        .isEqualTo("{'by':'signal','signal':'go','payload':1}");
  }

  @Test
  void aSignalPastTheLimitIsARejectionAndLaterRecordsCount() {
    String large = "1".repeat(60_000);
    rig.publish(
        IntStream.range(0, 5)
            .mapToObj(number -> signal("a", "s" + number, large))
            .toArray(String[]::new));
    rig.publish(record("a"));

    assertThat(rig.rejections())
        .singleElement()
        .extracting(Rejection::reason)
        .asString()
        .contains("signals", "256 KiB");
    assertThat(rig.get("a").flow().signals()).hasSize(4);
  }

  @Test
  void aReplaceDuringAnAttemptTakesThePlaceOfItsWaitAndKeepsLaterSignals() {
    rig.publish(record("a"), signal("a", "old", "1"));
    Assignment work = startOnly("a");
    rig.publish(record("a", "'op':'replace'"), signal("a", "new", "1"));

    suspend(work, children("all", record("child")));

    startOnly("a");
    assertThat(rig.get("a").flow().signals()).containsOnlyKeys("new");
  }

  @Test
  void g5ASuspendedTaskKeepsItsKeyButOneThatAwaitsDependenciesIsPassed() {
    rig.publish(
        record("dependent", "'orderingKey':'k'", "'after':['first']"),
        record("sleeper", "'orderingKey':'k'"),
        record("last", "'orderingKey':'k'"));
    suspend(startOnly("sleeper"), sleep("nap", 10_000));
    rig.checkpointAndRestart();
    rig.publish(record("first"));
    succeed(startOnly("first"));
    assertThat(startAll()).isEmpty();

    rig.pass(10_000);

    assertThat(rig.runAll()).containsExactly("sleeper", "dependent", "last");
  }

  @Test
  void aDependencyIsAwaitedForLongerThanTasksAreKeptAndByManyTasks() {
    rig.publish(Rig.records("follower-", 100, "'after':['late']"));
    rig.pass(5 * Rig.KEEP_MS);
    rig.restart();
    rig.act("follower-99", Action.CANCEL);

    rig.publish(record("late"));
    succeed(startOnly("late"));

    assertThat(startAll()).containsOnlyKeys(Rig.ids("follower-", 99));
  }

  @Test
  void aFailedDependencyCancelsTheTaskAndItsRetryAsksAgain() {
    rig.publish(record("a"), record("b", "'after':['a']"));
    die(startOnly("a"));
    assertThat(state("b")).isEqualTo(State.CANCELLED);
    assertThat(rig.get("b").error()).isEqualTo("its dependency \"a\" ended as dead");

    rig.act("a", Action.RETRY);
    rig.act("b", Action.RETRY);
    succeed(startOnly("a"));

    startOnly("b");
  }

  @Test
  void aWaitThatExpiresLeavesNoWatchBehind() {
    rig.publish(record("a", "'after':['never']", "'expireAfter':'10s'"));
    rig.pass(11_000);
    assertThat(state("a")).isEqualTo(State.EXPIRED);

    rig.pass(2 * Rig.KEEP_MS);

    assertThat(rig.store.rows(Table.TASKS).values().stream().flatMap(List::stream)).isEmpty();
  }

  @Test
  void aMissingTaskAndACycleAreStrandedAfterAMinuteUntilTheyAreMended() {
    rig.publish(
        record("a", "'after':['never']"),
        record("x", "'after':['y']"),
        record("y", "'after':['x']"));
    sweep(55_000);
    assertThat(stranded()).isEmpty();

    sweep(15_000);
    assertThat(stranded())
        .containsExactlyInAnyOrder("task never of tenant default", "task x of tenant default");

    rig.publish(record("never", "'delay':'1h'"));
    rig.act("x", Action.CANCEL);
    sweep(15_000);
    assertThat(stranded()).isEmpty();
    assertThat(rig.heard.repairs).isEmpty();
  }

  @Test
  void aCallerHearsOfAnEndWhetherItCameBeforeOrAfter() {
    rig.publish(record("a"));
    Assignment work = startOnly("a");
    FlowCall.AwaitEnd call = new FlowCall.AwaitEnd(work.token().key(), 60_000);
    CompletableFuture<Answer> early = rig.call(0, null, call);
    flush();
    assertThat(early).isNotDone();

    succeed(work);

    assertThat(rig.await(early))
        .isEqualTo(rig.await(rig.call(0, null, call)))
        .isEqualTo(new Answer.Found(rig.get("a"), true));
  }

  @Test
  void suspendedAndResumedTasksAreListed() {
    rig.publish(record("a"), record("b", "'after':['never']"), record("c"));
    Map<String, Assignment> started = startAll();
    suspend(started.get("a"), sleep("nap", 1));
    suspend(started.get("c"), signals("go", "go"));
    rig.checkpointAndRestart();

    assertThat(list(Status.SUSPENDED)).containsExactly("b", "c");
    assertThat(list(Status.READY)).containsExactly("a");
  }

  @Test
  void rule23UnderFormatOneARecordOfAFlowIsRejected() {
    Rig old = new Rig(16 << 20, 1, 1);
    old.publish(record("a", "'notify':true"), record("b"));
    old.jump(4_000);

    assertThat(old.rejections()).extracting(Rejection::reason).containsExactly(FormatGate.NO_FLOWS);
    assertThat(old.runAll()).containsExactly("b");
  }

  private Stream<String> list(Status status) {
    return rig
        .await(new Listing(rig, rig.filter(status), Map.of()).page(ListCursor.START, 10))
        .tasks()
        .stream()
        .map(task -> task.key().id());
  }

  private Set<String> stranded() {
    return rig.await(rig.call(0, null, new Call.Check(30_000))).stranded().stream()
        .map(chain -> FlowWhy.finding(chain).subject())
        .collect(Collectors.toSet());
  }

  private static News steps(String name, String value) {
    return new News(Map.of(name, Bytes.utf8(value)), null, null, null);
  }
}
