package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Watch;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.task.QueueKey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChildrenTest extends FlowRig {
  private static final String[] THREE = {record("a"), record("b"), record("c")};

  ChildrenTest() {
    super(new Rig(1 << 20));
  }

  @Test
  void aChildThatDiesWithItsWorkerOrIsCancelledByHandCountsAsEnded() {
    fanOut(
        children(
            "all",
            record("a", "'retry':{'maxAttempts':1}"),
            record("b"),
            record("c", "'delay':'1h'")));
    Map<String, Assignment> started = startAll();

    rig.request(
        new PoolRequest.Abandon(
            "worker", List.of(started.get("a").token()), Outcome.declared(Event.LOST, "gone")));
    succeed(started.get("b"));
    rig.act("c", Action.CANCEL);

    Assignment parent = startOnly("parent");
    assertThat(step(parent, "all")).isEqualTo("{'by':'tasks','succeeded':1,'failed':2}");
    assertThat(parent.attempt()).isOne();
  }

  @Test
  void g9TheLastEndIsReportedTwiceAndTheParentResumesOnce() {
    fanOut(children("all", record("a")));
    Watch watch = rig.get("a").flow().parent().watch();
    succeed(startOnly("a"));
    suspend(startOnly("parent"), signals("next", "go"));

    ByteWriter letter = new ByteWriter();
    new Errand.Report(watch, "a", Ending.LOST).write(letter);
    var unused = rig.call(0, null, new FlowCall.Deliver(List.of(letter.toBytes())));

    assertThat(state("parent")).isEqualTo(State.SUSPENDED);
    assertThat(inputs("parent", "all").members().get(0).ending().succeeded()).isTrue();
  }

  @Test
  void inputsAreWholeAndInOrderThoughChildrenEndOutOfOrderAndExpire() {
    fanOut(children("all", record("a", "'timeout':'9d'"), record("b"), record("c")));
    Map<String, Assignment> started = startAll();
    succeed(started.get("c"));
    succeed(started.get("b"));
    rig.pass(3 * Rig.KEEP_MS);
    rig.restart();
    assertThat(rig.act("b", Action.READ)).isEqualTo(new Answer.Missing());

    succeed(started.get("a"));
    startOnly("parent");

    assertThat(inputs("parent", "all").members())
        .extracting(member -> member.ending().result().text())
        .containsExactly("\"a\"", "\"b\"", "\"c\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 8, 12})
  void g9AfterACrashDuringAFanOutAllChildrenExistOnceOrNoneDoes(int commitsBeforeCrash) {
    rig.publish(record("parent"));
    Assignment parent = startOnly("parent");
    // So large that the wait takes two rows of the log.
    String[] records = Rig.records("child-", 60, "'payload':'" + "x".repeat(90_000) + "'");
    AtomicInteger left = new AtomicInteger(commitsBeforeCrash);
    rig.connection.refusesWrite =
        shelf -> shelf.table() == Table.LOG && left.getAndDecrement() <= 0;
    var unused =
        rig.call(
            0,
            null,
            new Call.Report(
                List.of(
                    new Call.Result(
                        parent.token(),
                        Rig.outcome(Event.SUSPENDED),
                        new News(Map.of(), null, children("all", records), null)))));
    rig.settle();
    flush();

    rig.connection.refusesWrite = shelf -> false;
    rig.restart();
    rig.pass(20_000);

    assertThat(state("parent")).isEqualTo(commitsBeforeCrash < 2 ? State.RUNNING : State.SUSPENDED);
    assertThat(rig.runAll())
        .containsExactlyElementsOf(
            commitsBeforeCrash < 2
                ? List.of()
                : Stream.concat(Rig.ids("child-", 60).stream(), Stream.of("parent")).toList());
  }

  @Test
  void aRetryRunsOnlyTheFailedChildrenAgainEvenIfTheOthersHaveExpired() {
    fanOut(children("all", THREE));
    Map<String, Assignment> started = startAll();
    succeed(started.get("a"));
    die(started.get("b"));
    succeed(started.get("c"));
    report(
        startOnly("parent"),
        Event.FATAL,
        new News(Map.of("other", Bytes.utf8("1")), null, null, null));
    rig.pass(Rig.KEEP_MS * 3 / 2);
    rig.restart();

    rig.act("parent", Action.RETRY);
    Assignment again = startOnly("parent");
    assertThat(again.steps()).containsOnlyKeys("other");
    suspend(again, children("all", THREE));
    succeed(startOnly("b"));

    assertThat(step(startOnly("parent"), "all"))
        .isEqualTo("{'by':'tasks','succeeded':3,'failed':0}");
    assertThat(inputs("parent", "all").members()).allMatch(member -> member.ending().succeeded());
  }

  @Test
  void aReplaceOrAFreshRetryGivesNewChildren() {
    Set<String> ids = new HashSet<>();
    rig.publish(record("parent"));
    for (Runnable again :
        List.<Runnable>of(
            () -> rig.publish(record("parent", "'op':'replace'")),
            () -> rig.act("parent", Action.RESTART),
            () -> {})) {
      Assignment parent = startOnly("parent");
      assertThat(parent.steps()).isEmpty();
      suspend(parent, children("all", "{'type':'t'}"));
      Map<String, Assignment> child = startAll();
      ids.addAll(child.keySet());
      child.values().forEach(this::succeed);
      die(startOnly("parent"));
      again.run();
    }
    assertThat(ids).hasSize(3).allMatch(id -> id.startsWith("parent."));
  }

  @Test
  void theEndOfItsTimeCancelsTheChildrenThatItMadeAndTheirs() {
    rig.publish(record("stranger", "'delay':'1h'"));
    fanOut(children("all", 5_000L, record("branch"), record("stranger")));
    suspend(startOnly("branch"), children("all", record("leaf", "'delay':'1h'")));

    rig.pass(5_000);

    assertThat(step(startOnly("parent"), "all")).isEqualTo("{'by':'time'}");
    assertThat(Stream.of("branch", "leaf", "stranger").map(this::state))
        .containsExactly(State.CANCELLED, State.CANCELLED, State.WAITING);
    assertThat(rig.get("stranger").flow()).isNull();
  }

  @Test
  void childrenInheritAndNoChildrenEndAtOnce() {
    String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    rig.publish(record("parent", "'traceparent':'" + trace + "'"));
    suspend(startOnly("parent"), children("none"));
    Assignment resumed = startOnly("parent");
    assertThat(step(resumed, "none")).isEqualTo("{'by':'tasks','succeeded':0,'failed':0}");

    suspend(resumed, children("some", record("a"), record("b", "'pool':'other'", "'priority':3")));
    flush();

    assertThat(rig.get("a").spec().traceparent()).isEqualTo(trace);
    assertThat(rig.get("b").queue()).isEqualTo(new QueueKey("other", "default", "t", 3));
  }

  @Test
  void aChildThatNeedsAnAncestorsKeyMakesItsParentDeadAndNoneIsMade() {
    rig.publish(record("top", "'orderingKey':'k'"));
    suspend(startOnly("top"), children("all", record("middle")));

    assertThat(
            suspend(
                startOnly("middle"),
                children("all", record("fine"), record("bad", "'orderingKey':'k'"))))
        .isTrue();

    assertThat(rig.get("middle").error())
        .contains("child 2 needs the ordering key \"k\"", "\"top\"");
    assertThat(rig.act("fine", Action.READ)).isEqualTo(new Answer.Missing());
    startOnly("top");
  }

  @Test
  void childrenGoSixteenDeep() {
    rig.publish(record("0"));
    for (int depth = 0; depth <= 16; depth++) {
      suspend(startOnly("" + depth), children("all", record("" + (depth + 1))));
    }
    assertThat(state("15")).isEqualTo(State.RESUMED);
    assertThat(rig.get("16").error()).contains("more than 16 deep");
  }

  @Test
  void theNotesOfAFlowGoWhenItsTaskDoes() {
    fanOut(children("all", Rig.records("child-", 150)));
    startAll().values().forEach(this::succeed);
    succeed(startOnly("parent"));
    rig.pass(Rig.KEEP_MS - 60_000);
    rig.restart();
    assertThat(inputs("parent", "all").members()).hasSize(150);

    rig.pass(120_000);

    assertThat(
            Stream.of(Table.TASKS, Table.LARGE_TASKS, Table.DUE)
                .flatMap(table -> rig.store.rows(table).values().stream())
                .flatMap(List::stream))
        .isEmpty();
  }

  @Test
  void rule26AChildThatARestoreHasLostDoesNotStrandItsParent() {
    fanOut(children("all", record("lost", "'delay':'1h'")));
    rig.checkpointAndRestart();
    Bytes key = new TaskKey("default", "", "lost").write(new ByteWriter()).toBytes();
    rig.store
        .rows(Table.TASKS)
        .keySet()
        .forEach(
            shelf ->
                rig.store.write(shelf, List.of(new Change.Delete(key)), Long.MAX_VALUE).join());
    rig.restart();

    sweep(90_000);

    assertThat(step(startOnly("parent"), "all"))
        .isEqualTo("{'by':'tasks','succeeded':0,'failed':1}");
    assertThat(rig.heard.repairs).singleElement().asString().contains("\"lost\"");
  }

  private void fanOut(News.Request wait) {
    rig.publish(record("parent"));
    assertThat(suspend(startOnly("parent"), wait)).isTrue();
    flush();
  }
}
