package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Token;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TimeTest {
  private final Rig rig = new Rig();

  @Test
  void g2ATaskIsOfferedAtItsTimeAndNotBefore() {
    rig.publish(record("a", "'delay':'10m'"));

    rig.pass(599_999);
    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 0L);
    assertThat(rig.start(1)).isEmpty();
    rig.pass(1);
    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 1L);
  }

  @Test
  void g2TasksDueIn300DaysAndInTheYear9999AreStoredAndWait() {
    String last = "9999-12-31T23:59:59.999Z";
    rig.publish(
        record("far", "'runAt':'" + last + "'", "'expireAfter':'365d'"),
        record("near", "'delay':'300d'"));
    rig.checkpointAndRestart();

    assertThat(rig.runAll()).isEmpty();
    rig.jump(Duration.ofDays(300).toMillis());
    assertThat(rig.runAll()).containsExactly("near");
    assertThat(rig.get("far"))
        .extracting(Task::state, Task::dueAtMs)
        .containsExactly(State.WAITING, Instant.parse(last).toEpochMilli());
  }

  @Test
  void aTaskThatWasDueBeforeTheClockSteppedBackIsOfferedAgain() {
    rig.publish(record("a"));
    rig.jump(-1_000);
    assertThat(rig.start(1)).isEmpty();

    rig.pass(1_000);

    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 1L);
  }

  @Test
  void rule3TheStateOfAnOwnerWhoseClockIsBehindStillWins() {
    rig.publish(record("a", "'runAt':'2020-01-01T00:00:00Z'"));
    rig.pass(2 * Rig.CHECKPOINT_MS);
    rig.nowMs -= 30_000;
    rig.restart();
    assertThat(rig.runAll()).containsExactly("a");

    rig.checkpointAndRestart();

    assertThat(rig.get("a").state()).isEqualTo(State.SUCCEEDED);
    assertThat(rig.runAll()).isEmpty();
  }

  @Test
  void aRetryingTaskExpiresAndFreesItsKey() {
    rig.publish(
        record("a", "'orderingKey':'k'", "'expireAfter':'1m'", "'retry':{'backoff':'1h'}"),
        record("b", "'orderingKey':'k'"));
    rig.report(rig.startOne(), outcome(Event.FAILED));

    rig.pass(60_000);
    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 0L);
    rig.pass(1);
    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 1L);
    assertThat(rig.get("a").state()).isEqualTo(State.EXPIRED);
    assertThat(rig.runAll()).containsExactly("b");
  }

  @Test
  void aRunningTaskDoesNotExpire() {
    rig.publish(record("a", "'expireAfter':'1s'"));
    Token token = rig.startOne();

    rig.pass(60_000);

    assertThat(rig.report(token, outcome(Event.SUCCEEDED))).isTrue();
  }

  @Test
  void g6AnIdIsFreeAgainOnlyWhenItsTaskIsNoLongerKept() {
    rig.publish(record("done"), record("dead"));
    rig.report(rig.startOne(), outcome(Event.SUCCEEDED));
    rig.report(rig.startOne(), outcome(Event.FATAL));
    rig.pass(Rig.KEEP_MS - 60_000);
    rig.publish(record("done"));
    assertThat(rig.runAll()).isEmpty();

    rig.pass(120_000);
    rig.publish(record("done"), record("dead"));

    assertThat(rig.runAll()).containsExactly("done");
  }
}
