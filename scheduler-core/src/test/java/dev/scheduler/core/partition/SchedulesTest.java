package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.schedule.Decisions;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.Run;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timer;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.ScheduleQueries;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rig's clock starts on a whole hour. */
class SchedulesTest {
  private static final long MINUTE = 60_000;
  private static final ScheduleKey KEY = new ScheduleKey("default", "s");
  private static final TaskSpec SPEC =
      new TaskSpec(
          "t", "default", 0, Bytes.utf8("{}"), 0, RetryPolicy.DEFAULT, 3_600_000, null, null, null);

  private Rig rig = new Rig();
  private final long startMs = rig.nowMs;

  @Test
  void eachTimeGivesOneTaskThroughRestarts() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.LATEST));
    for (int minute = 1; minute <= 4; minute++) {
      rig.pass(MINUTE);
      rig.restart();
    }
    rig.checkpointAndRestart();
    assertThat(rig.runAll()).containsExactly(id(1), id(2), id(3), id(4));
    assertThat(rig.get(id(1)).history())
        .extracting(HistoryEntry::event)
        .containsExactly(Event.SCHEDULED, Event.STARTED, Event.SUCCEEDED);
  }

  @Test
  void aTimerIsLoadedBeforeItRings() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.LATEST));
    rig.checkpointAndRestart();
    rig.pass(MINUTE - Math.floorMod(rig.nowMs, MINUTE) - 3_000);
    rig.connection.rowsRead.clear();

    rig.pass(2_000);

    assertThat(rig.connection.rowsRead).containsEntry(Table.TASKS, 1);
    assertThat(rig.runAll()).isEmpty();
  }

  @Test
  void theSamePutDoesNotMoveTheNextRunNorDoesANewPayload() {
    Plan hourly =
        new Plan(
            new Timing("", 60 * MINUTE, "UTC", null, null),
            Plan.Overlap.SKIP,
            Plan.Missed.LATEST,
            0,
            "");
    assertThat(put(hourly).effect()).isEqualTo(ScheduleCall.Effect.CREATED);
    rig.pass(10 * MINUTE);
    assertThat(put(hourly).effect()).isEqualTo(ScheduleCall.Effect.UNCHANGED);
    TaskSpec other =
        new TaskSpec(
            "t", "default", 0, Bytes.utf8("2"), 0, RetryPolicy.DEFAULT, 1_000, null, null, null);
    assertThat(call(new ScheduleCall.Save(KEY, hourly, other, null, false)).effect())
        .isEqualTo(ScheduleCall.Effect.UPDATED);
    rig.pass(50 * MINUTE);
    assertThat(rig.get(id(60)).spec().payload().text()).isEqualTo("2");
  }

  @Test
  void aDailyScheduleThatIsMadeAgainAsMinutelyFiresWithinAMinute() {
    put(plan("@daily", Plan.Overlap.SKIP, Plan.Missed.LATEST));
    rig.checkpointAndRestart();
    steer(ScheduleCall.Verb.DELETE);
    assertThat(call(new ScheduleCall.Steer(KEY, ScheduleCall.Verb.READ, rig.nowMs)))
        .isEqualTo(new Answer.Missing());
    put(plan("* * * * *", Plan.Overlap.SKIP, Plan.Missed.LATEST));
    rig.pass(MINUTE);
    assertThat(rig.runAll()).containsExactly(id(1));
  }

  @Test
  void skipPassesOverTimesWhileTheLastRunIsNotFinal() {
    put(plan("* * * * *", Plan.Overlap.SKIP, Plan.Missed.LATEST));
    rig.pass(3 * MINUTE);
    rig.act(id(1), Action.CANCEL);
    rig.pass(MINUTE);
    assertThat(steer(ScheduleCall.Verb.READ).recent())
        .containsExactly(
            run(1, 1, Run.Fate.MADE), run(2, 3, Run.Fate.OVERLAPPED), run(4, 4, Run.Fate.MADE));
  }

  @Test
  void queueRunsEveryTimeOneAfterAnother() {
    put(plan("* * * * *", Plan.Overlap.QUEUE, Plan.Missed.SKIP));
    rig.pass(3 * MINUTE);
    rig.checkpointAndRestart();
    for (int minute = 1; minute <= 3; minute++) {
      assertThat(rig.runAll()).containsExactly(id(minute));
      rig.pass(15_000);
    }
  }

  @ParameterizedTest
  @CsvSource({"LATEST,5,4", "ALL,1,0", "SKIP,6,5"})
  void afterCassandraWasAwayItGoesOnByItsPolicy(Plan.Missed policy, int firstRun, int lastMissed) {
    put(plan("* * * * *", Plan.Overlap.ALLOW, policy));
    rig.checkpointAndRestart();
    rig.pass(50_000);
    // This brings the timer into memory, where it is when its time comes.
    steer(ScheduleCall.Verb.READ);
    rig.connection.writesFail = true;
    rig.connection.failingReads = Integer.MAX_VALUE;
    rig.pass(4 * MINUTE + 30_000);
    rig.connection.writesFail = false;
    rig.connection.failingReads = 0;
    rig.pass(MINUTE);
    assertThat(rig.runAll())
        .isEqualTo(IntStream.rangeClosed(firstRun, 6).mapToObj(this::id).toList());
    assertThat(steer(ScheduleCall.Verb.READ).recent().stream().filter(run -> !run.fate().made()))
        .isEqualTo(lastMissed == 0 ? List.of() : List.of(run(1, lastMissed, Run.Fate.MISSED)));
  }

  @Test
  void allMakesUpOnlyTheNewestThousandEvenAfterYears() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    rig.nowMs += 2_000_000 * MINUTE + 30_000;
    rig.restart();
    rig.pass(10_000);
    assertThat(rig.runAll()).hasSize(1_000).startsWith(id(1_999_001)).endsWith(id(2_000_000));
  }

  @Test
  void madeUpRunsDoNotOverlapUnlessThatIsAllowed() {
    put(plan("* * * * *", Plan.Overlap.SKIP, Plan.Missed.ALL));
    rig.nowMs += 2 * MINUTE + 20_000;
    rig.restart();
    assertThat(rig.runAll()).containsExactly(id(1));
    rig.pass(1_000);
    assertThat(rig.runAll()).containsExactly(id(2));
  }

  @Test
  void aChangeOfTimingKeepsATimeThatHasComeAndIsInBoth() {
    Plan plan = plan("* * * * *", Plan.Overlap.SKIP, Plan.Missed.LATEST);
    Schedule due = Decisions.create(KEY, plan, startMs);
    assertThat(
            Decisions.replan(
                    due,
                    plan("1-30 * * * *", plan.overlap(), plan.missed()),
                    startMs + MINUTE + 500)
                .nextMs())
        .isEqualTo(startMs + MINUTE);
    assertThat(
            Decisions.replan(
                    due,
                    plan("2-30 * * * *", plan.overlap(), plan.missed()),
                    startMs + MINUTE + 500)
                .nextMs())
        .isEqualTo(startMs + 2 * MINUTE);
  }

  @Test
  void runsByHandAreMadeOnceEachAndDoNotPutTheScheduleOff() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.SKIP));
    // None of the eight is asked for at the very millisecond of the scheduled run.
    rig.pass(MINUTE - 2_100);
    for (int i = 0; i < 8; i++) {
      steer(ScheduleCall.Verb.RUN);
      steer(ScheduleCall.Verb.RUN);
      rig.pass(500);
    }
    assertThat(rig.get(id(1)).state()).isEqualTo(State.WAITING);
    rig.pass(1_000);
    assertThat(rig.runAll()).hasSize(9);
  }

  @Test
  void aRunByHandAtATimeThatHasItsRunMakesNoSecond() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    rig.pass(MINUTE + 1_000);
    assertThat(runAt(1)).isEqualTo(id(1));
    rig.pass(2_000);
    assertThat(rig.runAll()).containsExactly(id(1));
    assertThat(steer(ScheduleCall.Verb.READ).recent()).containsExactly(run(1, 1, Run.Fate.MADE));

    // By now the schedule has forgotten that run, but its task is still kept.
    rig.pass(25 * MINUTE);
    assertThat(runAt(1)).isEqualTo(id(1));
    rig.pass(2_000);
    assertThat(rig.runAll()).hasSize(25).doesNotContain(id(1));
  }

  @Test
  void aRunByHandAtAQueuedTimeIsThatTimesOnlyRun() {
    put(plan("* * * * *", Plan.Overlap.QUEUE, Plan.Missed.ALL));
    rig.pass(2 * MINUTE + 1_000);
    assertThat(runAt(2)).isEqualTo(id(2));
    assertThat(steer(ScheduleCall.Verb.READ).queued()).isEmpty();
    rig.pass(2_000);
    assertThat(rig.runAll()).containsExactly(id(1), id(2));
  }

  @Test
  void aRunByHandAtATimeToComeLeavesThatTimeItsOwnRun() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    String early = runAt(1);
    rig.pass(MINUTE + 1_000);
    assertThat(runAt(1)).isEqualTo(early);
    rig.pass(2_000);
    assertThat(rig.runAll()).containsExactly(early, id(1));
  }

  @Test
  void aHandoverIsNoDowntime() {
    put(plan("* * * * *", Plan.Overlap.SKIP, Plan.Missed.SKIP));
    rig.nowMs += MINUTE + 8_000;
    rig.restart();
    assertThat(rig.runAll()).containsExactly(id(1));
  }

  @Test
  void aClockThatStepsBackRepeatsNoRun() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    rig.pass(MINUTE + 1_000);
    assertThat(rig.runAll()).containsExactly(id(1));
    rig.jump(-30_000);
    rig.pass(90_000);
    assertThat(rig.runAll()).containsExactly(id(2));
  }

  @Test
  void aPauseMakesNoMissedRunsAndAllowsOneByHand() {
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    steer(ScheduleCall.Verb.PAUSE);
    rig.pass(3 * MINUTE + 500);
    String byHand = steer(ScheduleCall.Verb.RUN).owed().get(0).key().id();
    put(plan("* * * * *", Plan.Overlap.ALLOW, Plan.Missed.ALL));
    rig.checkpointAndRestart();
    assertThat(steer(ScheduleCall.Verb.READ).paused()).isTrue();
    steer(ScheduleCall.Verb.RESUME);
    rig.pass(MINUTE);
    assertThat(rig.runAll()).containsExactly(byHand, id(4));
  }

  @Test
  void jitterIsStableAndNeverEarlyAndTheBoundsAreInclusive() {
    Plan plan =
        new Plan(
            new Timing("* * * * *", 0, "UTC", startMs + 2 * MINUTE, startMs + 9 * MINUTE),
            Plan.Overlap.ALLOW,
            Plan.Missed.ALL,
            30_000,
            "");
    List<List<Long>> delays = new ArrayList<>();
    for (int service = 0; service < 2; service++) {
      rig = new Rig();
      put(plan);
      rig.pass(12 * MINUTE);
      assertThat(rig.runAll()).hasSize(8);
      delays.add(
          IntStream.rangeClosed(2, 9)
              .mapToObj(minute -> rig.get(id(minute)).spec().runAtMs() - startMs - minute * MINUTE)
              .toList());
    }
    assertThat(delays.get(0))
        .isEqualTo(delays.get(1))
        .doesNotHaveDuplicates()
        .allMatch(ms -> ms >= 0 && ms <= 30_000);
    assertThat(steer(ScheduleCall.Verb.READ).upcoming(5)).isEmpty();
  }

  @Test
  void farMoreSchedulesThanMemoryHoldsAreListedAndAllFire() {
    rig = new Rig(64 << 10);
    List<ScheduleKey> keys =
        IntStream.range(0, 1_500)
            .mapToObj(number -> new ScheduleKey("default", "s" + number))
            .sorted()
            .toList();
    keys.forEach(
        key ->
            call(
                new ScheduleCall.Save(
                    key, plan("@hourly", Plan.Overlap.SKIP, Plan.Missed.SKIP), SPEC, null, false)));
    call(new ScheduleCall.Steer(keys.get(1), ScheduleCall.Verb.DELETE, rig.nowMs));
    ScheduleQueries.Page page = rig.await(new ScheduleQueries(rig).list(keys.get(0), true, 1_000));
    assertThat(page.timers())
        .extracting(timer -> ScheduleKey.of(timer.key()))
        .isSorted()
        .startsWith(keys.get(2))
        .endsWith(page.last());
    rig.pass(60 * MINUTE + 5_000);
    assertThat(rig.runAll()).hasSize(1_499).doesNotHaveDuplicates();
    assertThat(rig.mostMemoryBytes).isLessThan(160 << 10);
  }

  @Test
  void theBytesOfVersionOneAreRead() {
    put(plan("* * * * *", Plan.Overlap.QUEUE, Plan.Missed.ALL));
    rig.pass(2 * MINUTE);
    Task timer =
        ((Answer.Found) call(new ScheduleCall.Steer(KEY, ScheduleCall.Verb.READ, rig.nowMs)))
            .task();
    assertThat(HexFormat.of().formatHex(timer.result().array()))
        .isEqualTo(
            "01122a202a202a202a202a000655544300000101000080c0e285e36800c0bcf885e368028093f185e368"
                + "0002347340323032372d30312d31355430383a30313a30302e3030305a0e64656661756c740002c0e9e985e3680000");
    assertThat(Timer.read(timer).queued()).containsExactly(startMs + 2 * MINUTE);
  }

  private static Plan plan(String cron, Plan.Overlap overlap, Plan.Missed missed) {
    return new Plan(new Timing(cron, 0, "UTC", null, null), overlap, missed, 0, "");
  }

  private ScheduleCall.Saved put(Plan plan) {
    return call(new ScheduleCall.Save(KEY, plan, SPEC, null, false));
  }

  private Schedule steer(ScheduleCall.Verb verb) {
    return Timer.read(((Answer.Found) call(new ScheduleCall.Steer(KEY, verb, rig.nowMs))).task());
  }

  /** Asks for a run by hand that names a minute, and gives the id that is the answer. */
  private String runAt(int minute) {
    long atMs = startMs + minute * MINUTE;
    Answer answer = call(new ScheduleCall.Steer(KEY, ScheduleCall.Verb.RUN, atMs));
    return KEY.run("", Timer.read(((Answer.Found) answer).task()).byHandMs(atMs)).id();
  }

  private <R> R call(Call<R> call) {
    return rig.await(rig.call(0, null, call));
  }

  private String id(int minute) {
    return "s@" + Times.format(startMs + minute * MINUTE);
  }

  private Run run(int minute, int through, Run.Fate fate) {
    return new Run(startMs + minute * MINUTE, startMs + through * MINUTE, fate);
  }
}
