package dev.scheduler.bench.chaos.check;

import static dev.scheduler.bench.chaos.history.History.SECOND;
import static dev.scheduler.bench.chaos.history.Run.Answer.ACCEPTED;
import static dev.scheduler.bench.chaos.history.Run.Answer.STALE;
import static dev.scheduler.bench.chaos.history.Run.Answer.UNANSWERED;
import static dev.scheduler.bench.chaos.history.Run.Outcome.FAILED;
import static dev.scheduler.bench.chaos.history.Run.Outcome.SUCCEEDED;
import static dev.scheduler.bench.chaos.history.Sent.Purpose.DUPLICATE;
import static dev.scheduler.bench.chaos.history.Sent.Purpose.ORIGINAL;
import static dev.scheduler.bench.chaos.history.Sent.Purpose.REPLACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.Cut;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Rejection;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.history.Strike.Effect;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Times are in seconds. Records are sent at 1, runs take 5, and tasks are read back at 1,000. */
class CheckerTest {
  private static final int PARTITION = 7;
  private static final long READ = 1_000 * SECOND;

  private final History history = new History();
  private long offset;

  @Test
  void aRetryAnOrderedPairAndACancelAreNoViolation() {
    send("a", "key", 10);
    send("b", "key", 11);
    send("c", "", 10);
    run("a", 1, 10, FAILED, ACCEPTED);
    store("a", "succeeded", run("a", 2, 20, SUCCEEDED, ACCEPTED));
    store("b", "succeeded", run("b", 1, 30, SUCCEEDED, ACCEPTED));
    cancel("c", 5, 200);
    store("c", "cancelled", "");
    assertBreaks();
  }

  @Test
  void aTaskThatIsNotStoredBreaksG1() {
    send("a", "", 10);
    absent("a");
    assertBreaks("G1");
  }

  @Test
  void aTaskThatNeverRunsBreaksG1OnlyAtTheEnd() {
    send("a", "", 10);
    store("a", "ready", "");
    assertThat(Checker.checkSoFar(history)).isEmpty();
    assertBreaks("G1");
  }

  @Test
  void aRecordWithNoAcknowledgementMayVanish() {
    history.plan(Plan.of("a", "", "quick", 0));
    history.update(
        "a", task -> task.with(new Sent(ORIGINAL, Sent.Route.HTTP, 0, -1, 0, History.NEVER)));
    absent("a");
    assertBreaks();
  }

  @Test
  void aTailOfWhichNothingWasReadMayVanishUnreported() {
    send("a", "", 10);
    cutAt(20, "a");
    absent("a");
    assertBreaks();
  }

  @Test
  void aLossFromATailThatWasPartlyReadBreaksG1UntilItsPartitionReportsIt() {
    send("read", "", 10);
    send("unread", "", 10);
    run("read", 1, 10, SUCCEEDED, ACCEPTED);
    cutAt(20, "read", "unread");
    absent("unread");
    history.rejections.add(new Rejection(30 * SECOND, PARTITION + 1, "records-lost: some"));
    assertBreaks("G1");

    history.rejections.add(new Rejection(30 * SECOND, PARTITION, "records-lost: some"));
    assertBreaks();
  }

  @Test
  void aReportExcusesNoRecordOutsideTheTail() {
    send("cut", "", 10);
    send("later", "", 10);
    cutAt(20, "cut");
    absent("later");
    history.rejections.add(new Rejection(30 * SECOND, PARTITION, "records-lost: some"));
    assertBreaks("G1");
  }

  @Test
  void aReplaceThatNeverTakesEffectBreaksG1() {
    send("a", "", 10);
    followUp("a", REPLACE);
    store("a", "succeeded", run("a", 1, 10, SUCCEEDED, ACCEPTED));
    assertBreaks("G1");
  }

  @Test
  void anEarlyStartBreaksG2UnlessItsInstancesClockHadReachedTheTime() {
    send("a", "", 10);
    String run = run("a", 1, 9, SUCCEEDED, ACCEPTED);
    store("a", "succeeded", run, entry("started", 1_809));
    assertBreaks("G2");

    strike(Effect.CLOCK_AHEAD, "instance", 5, 20);
    assertBreaks();
  }

  @Test
  void aStartBeforeTheTimeByAClockThatIsBehindBreaksG2() {
    send("a", "", 40);
    strike(Effect.CLOCK_BEHIND, "instance", 5, 60);
    store("a", "succeeded", run("a", 1, 40, SUCCEEDED, ACCEPTED), entry("started", 10));
    assertBreaks("G2");
  }

  @Test
  void twoAcceptedAttemptsAtOnceBreakG3EvenOnAStalledWorker() {
    send("a", "", 10);
    strike(Effect.WORKER_STALLED, "worker-1", 0, 40);
    run("a", 1, 10, FAILED, ACCEPTED);
    run("a", 2, 12, SUCCEEDED, ACCEPTED);
    assertBreaks("G3");
  }

  @Test
  void aRunAfterSuccessBreaksG4() {
    send("a", "", 10);
    run("a", 1, 10, SUCCEEDED, ACCEPTED);
    run("a", 2, 20, SUCCEEDED, ACCEPTED);
    assertBreaks("G4");
  }

  @Test
  void aRunAfterACancelBreaksG4() {
    send("a", "", 10);
    cancel("a", 5, 200);
    run("a", 1, 10, SUCCEEDED, ACCEPTED);
    assertBreaks("G4");
  }

  @Test
  void aCancelWithNoAnswerAllowsEitherEnd() {
    send("a", "", 10);
    send("b", "", 10);
    cancel("a", 5, 503);
    cancel("b", 5, 503);
    store("a", "succeeded", run("a", 1, 10, SUCCEEDED, ACCEPTED));
    store("b", "cancelled", "");
    assertBreaks();
  }

  @Test
  void aLostResultBreaksG4() {
    send("a", "", 10);
    run("a", 1, 10, SUCCEEDED, ACCEPTED);
    store("a", "succeeded", "null");
    assertBreaks("G4");
  }

  @Test
  void overlappingOnAKeyBreaksG5() {
    send("a", "key", 10);
    send("b", "key", 11);
    run("a", 1, 10, SUCCEEDED, ACCEPTED);
    run("b", 1, 12, SUCCEEDED, ACCEPTED);
    assertBreaks("G5");
  }

  @Test
  void overtakingOnAKeyBreaksG5() {
    send("a", "key", 10);
    send("b", "key", 10);
    run("b", 1, 11, SUCCEEDED, ACCEPTED);
    run("a", 1, 20, SUCCEEDED, ACCEPTED);
    assertBreaks("G5");
  }

  @Test
  void aLaterArrivalWithAnEarlierTimeMustGoFirstOnlyIfItWasStored() {
    send("b", "key", 11);
    send("a", "key", 10);
    store("b", "succeeded", run("b", 1, 11, SUCCEEDED, ACCEPTED), entry("started", 11));
    String run = run("a", 1, 20, SUCCEEDED, ACCEPTED);
    store("a", "succeeded", run, entry("scheduled", 12));
    assertBreaks();

    store("a", "succeeded", run, entry("scheduled", 9));
    assertBreaks("G5");
  }

  @Test
  void aDuplicateThatRunsBreaksG6() {
    send("a", "", 10);
    followUp("a", DUPLICATE);
    run("a", 1, 10, SUCCEEDED, ACCEPTED);
    run("a", 1, 20, SUCCEEDED, ACCEPTED);
    assertBreaks("G6");
  }

  @Test
  void anAttemptThatIsGivenUpBreaksG7UnlessItsOwnWorkerStalledForLong() {
    send("a", "", 10);
    run("a", 1, 10, SUCCEEDED, STALE);
    run("a", 2, 12, SUCCEEDED, ACCEPTED);
    strike(Effect.WORKER_STALLED, "worker-1", 10, 14);
    strike(Effect.WORKER_STALLED, "worker-9", 0, 30);
    assertBreaks("G7");

    strike(Effect.WORKER_STALLED, "worker-1", 0, 30);
    assertBreaks();
  }

  @Test
  void anUnansweredResultBreaksG7UnlessItsWorkerWasKilled() {
    send("a", "", 10);
    store("a", "succeeded", run("a", 1, 10, SUCCEEDED, UNANSWERED));
    assertBreaks("G7");

    strike(Effect.WORKER_KILLED, "worker-1", 15, 40);
    assertBreaks();
  }

  @Test
  void aStalledWorkerMayStartALostAttemptAfterItsTaskIsDoneAndItsKeyHasMovedOn() {
    send("a", "key", 10);
    send("b", "key", 11);
    strike(Effect.WORKER_STALLED, "worker-1", 10, 40);
    run("a", 2, 31, SUCCEEDED, ACCEPTED);
    run("b", 2, 38, SUCCEEDED, ACCEPTED);
    run("a", 1, 40, SUCCEEDED, STALE);
    assertBreaks();
  }

  @Test
  void aLongWaitBreaksG8OnlyBesideABacklog() {
    send("a", "", 10);
    run("a", 1, 18, SUCCEEDED, ACCEPTED);
    strike(Effect.DELAY, "instance", 5, 20);
    assertBreaks();

    strike(Effect.BACKLOG, "all", 5, 20);
    assertBreaks("G8");
  }

  @Test
  void theEvidenceNamesTheTaskItsRunsItsStoredHistoryAndTheFaults() {
    send("a", "", 10);
    strike(Effect.DELAY, "instance-2", 5, 20);
    store("a", "succeeded", run("a", 1, 9, SUCCEEDED, ACCEPTED), entry("started", 9));

    assertThat(Evidence.of(Checker.checkFinished(history).get(0), history))
        .contains("G2: a started", "run-9", "started by instance", "fault at instance-2");
  }

  private void send(String id, String key, long runAt) {
    history.plan(Plan.of(id, key, "quick", runAt * SECOND));
    followUp(id, ORIGINAL);
  }

  private void followUp(String id, Sent.Purpose purpose) {
    Sent sent = new Sent(purpose, Sent.Route.HOME, PARTITION, offset++, SECOND, SECOND);
    history.update(id, task -> task.with(sent));
  }

  /** Attempt n runs on worker-n. Gives the run's name. */
  private String run(String id, int attempt, long start, Run.Outcome outcome, Run.Answer answer) {
    long end = (start + 5) * SECOND;
    Run run =
        Run.begun("run-" + start, id, "worker-" + attempt, ORIGINAL, attempt, start * SECOND)
            .endedAt(end, outcome)
            .answeredAt(answer == UNANSWERED ? History.NEVER : end, answer);
    history.update(id, task -> task.with(run));
    return run.name();
  }

  private void cancel(String id, long at, int status) {
    history.update(id, task -> task.with(new Cancel(at * SECOND, false, at * SECOND, status, 0)));
  }

  private void store(String id, String state, String result, Stored.Entry... entries) {
    history.update(
        id, task -> task.with(new Stored(READ, state, "ORIGINAL", result, 0, List.of(entries))));
  }

  private void absent(String id) {
    history.update(id, task -> task.with(Stored.absent(READ)));
  }

  private static Stored.Entry entry(String event, long at) {
    return new Stored.Entry(at * SECOND, event, "instance", 1, "worker-1", "");
  }

  private void strike(Effect effect, String subject, long from, long to) {
    history.strikes.add(new Strike("fault", effect, subject, from * SECOND, to * SECOND));
  }

  private void cutAt(long at, String... ids) {
    history.cuts.add(
        new Cut(
            PARTITION,
            0,
            at * SECOND,
            Stream.of(ids)
                .map(id -> new Cut.RecordName(id, ORIGINAL))
                .collect(Collectors.toSet())));
  }

  private void assertBreaks(String... guarantees) {
    assertThat(Checker.checkFinished(history).stream().map(Violation::guarantee).distinct())
        .containsExactly(guarantees);
  }
}
