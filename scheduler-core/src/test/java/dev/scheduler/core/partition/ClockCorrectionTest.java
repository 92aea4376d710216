package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.ids;
import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static dev.scheduler.core.partition.Rig.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.query.ScheduleCall;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rule 21: a clock is half an hour ahead, and is then set right or replaced. */
class ClockCorrectionTest {
  private static final long AHEAD_MS = 30 * 60_000;
  private static final String KEY = "'orderingKey':'k'";

  private final Rig rig = new Rig(256 << 10);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void g5TasksThatWereDueAtOnceStayDueAndAheadOfLaterOnes(boolean newOwner) {
    rig.jump(AHEAD_MS);
    rig.publish(records("early", 450, KEY));
    rig.pass(2 * Rig.CHECKPOINT_MS);
    rig.nowMs -= AHEAD_MS;
    rig.log.append(record("later", KEY), rig.nowMs, null);
    if (newOwner) {
      rig.restart();
    } else {
      rig.settle();
    }

    assertThat(rig.runAll())
        .containsExactlyElementsOf(
            Stream.concat(ids("early", 450).stream(), Stream.of("later")).toList());
  }

  @Test
  void g2ATimeThatAProducerNamedStays() {
    String runAt = "'runAt':'" + Instant.ofEpochMilli(rig.nowMs + 600_000) + "'";
    rig.jump(AHEAD_MS);
    rig.publish(record("named", runAt));
    rig.jump(-AHEAD_MS);

    assertThat(rig.runAll()).isEmpty();
    rig.pass(600_000);
    assertThat(rig.runAll()).containsExactly("named");
  }

  @Test
  void aPauseAndATimeoutKeepTheirLengths() {
    rig.jump(AHEAD_MS);
    rig.publish(record("failing", "'retry':{'backoff':'1m'}"), record("hanging", "'timeout':'2m'"));
    rig.report(rig.startOne(), outcome(Event.FAILED));
    rig.startOne();
    rig.nowMs -= AHEAD_MS;
    rig.restart();
    rig.restart();

    rig.pass(59_000);
    assertThat(rig.runAll()).isEmpty();
    rig.pass(14_000);
    assertThat(rig.runAll()).containsExactly("failing");
    assertThat(rig.get("hanging").state()).isEqualTo(State.RUNNING);
    rig.pass(50_000);
    assertThat(rig.runAll()).containsExactly("hanging");
  }

  @Test
  void aScheduleGoesOnFromThePresent() {
    Plan minutely =
        new Plan(
            new Timing("* * * * *", 0, "UTC", null, null),
            Plan.Overlap.ALLOW,
            Plan.Missed.SKIP,
            0,
            "");
    TaskSpec spec =
        new TaskSpec(
            "t", "default", 0, Bytes.utf8("{}"), 0, RetryPolicy.DEFAULT, 1_000, null, null, null);
    rig.jump(AHEAD_MS);
    rig.await(
        rig.call(
            0,
            null,
            new ScheduleCall.Save(new ScheduleKey("default", "s"), minutely, spec, null, false)));
    rig.nowMs -= AHEAD_MS;
    rig.restart();
    rig.pass(120_000);

    assertThat(rig.runAll()).hasSize(2);
  }

  @Test
  void underFormat1LaterTasksAreStillDueAtOnce() {
    Rig old = new Rig(16 << 20, 1, 1);
    old.jump(AHEAD_MS);
    old.publish(record("early"));
    old.pass(1_000);
    old.nowMs -= AHEAD_MS;
    old.restart();
    old.publish(record("later"));

    assertThat(old.runAll()).containsExactly("later");
  }

  @Test
  void g5UnderFormat1ALaterTaskDoesNotPassOneOfItsKey() {
    Rig old = new Rig(16 << 20, 1, 1);
    old.jump(AHEAD_MS);
    old.publish(record("early", KEY));
    old.pass(1_000);
    old.nowMs -= AHEAD_MS;
    old.restart();
    old.publish(record("unordered"), record("later", KEY));
    assertThat(old.runAll()).containsExactly("unordered");

    old.jump(AHEAD_MS);

    assertThat(old.runAll()).containsExactly("early", "later");
  }

  @Test
  void g5AStaleEntryDoesNotMoveAReplacedTaskOutOfItsTurn() {
    rig.jump(AHEAD_MS);
    rig.publish(record("head", KEY), record("replaced", KEY), record("other", KEY));
    rig.checkpointAndRestart();
    rig.publish(record("replaced", KEY, "'op':'replace'"));
    rig.get("replaced");

    rig.nowMs -= AHEAD_MS;
    rig.restart();

    assertThat(rig.runAll()).containsExactly("head", "other", "replaced");
  }

  @Test
  void g5ASmallStepBackDuringACorrectionKeepsTheOrder() {
    rig.jump(AHEAD_MS);
    rig.publish(records("early", 450, KEY));
    rig.checkpointAndRestart();
    rig.connection.beforeWrite = shelf -> rig.connection.failingReads = 1;
    rig.jump(-AHEAD_MS);
    rig.pass(300);

    rig.connection.beforeWrite = shelf -> {};
    rig.jump(-3_000);
    rig.pass(9_000);

    assertThat(rig.runAll()).containsExactlyElementsOf(ids("early", 450));
  }

  @Test
  void aTaskThatFailsBeforeTheCorrectionReachesItIsNotPutOff() {
    rig.jump(AHEAD_MS);
    rig.publish(record("failing", "'retry':{'backoff':'1s'}"));
    Token token = rig.startOne();

    rig.nowMs -= AHEAD_MS;
    rig.report(token, outcome(Event.FAILED));
    rig.pass(2_000);

    assertThat(rig.runAll()).containsExactly("failing");
  }

  @Test
  void aScheduleThatWasAboutToFireIsNotPutOff() {
    Plan once =
        new Plan(
            new Timing("", 60_000, "UTC", rig.nowMs + 10_000, rig.nowMs + 20_000),
            Plan.Overlap.ALLOW,
            Plan.Missed.ALL,
            0,
            "");
    TaskSpec spec =
        new TaskSpec(
            "t", "default", 0, Bytes.utf8("{}"), 0, RetryPolicy.DEFAULT, 1_000, null, null, null);
    rig.await(
        rig.call(
            0,
            null,
            new ScheduleCall.Save(new ScheduleKey("default", "s"), once, spec, null, false)));
    // The timer rings and is committed, but the owner dies before it has decided anything.
    rig.nowMs += AHEAD_MS;
    rig.partition.setTime(rig.nowMs);
    rig.partition.step();

    rig.nowMs -= AHEAD_MS;
    rig.restart();
    rig.pass(30_000);

    assertThat(rig.runAll()).hasSize(1);
  }
}
