package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Call;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AttemptsTest {
  private static final long HOUR_MS = 3_600_000;

  private final Rig rig = new Rig();

  @Test
  void thePauseDoublesAndAtAttempt64IsStillAtItsCap() {
    rig.publish(record("a", "'retry':{'maxAttempts':100}"));

    for (int attempt = 1; attempt <= 70; attempt++) {
      rig.report(rig.startOne(), outcome(Event.FAILED));
      long pauseMs = rig.get("a").dueAtMs() - rig.nowMs;
      long plainMs = attempt > 12 ? HOUR_MS : 1_000L << (attempt - 1);
      assertThat(pauseMs).as("after attempt %d", attempt).isBetween(plainMs, plainMs * 12 / 10);
      rig.jump(pauseMs - 1);
      assertThat(rig.start(1)).isEmpty();
      rig.jump(1);
    }
  }

  @Test
  void aTaskThatKillsEveryWorkerEndsDead() {
    rig.publish(record("a", "'retry':{'maxAttempts':3,'backoff':'0'}"));

    for (int attempt = 1; attempt <= 3; attempt++) {
      Outcome lost = Outcome.declared(Event.LOST, "worker lost");
      rig.request(new PoolRequest.Abandon("worker", List.of(rig.startOne()), lost));
    }

    assertThat(rig.get("a"))
        .extracting(Task::state, Task::attempts, Task::error)
        .containsExactly(State.DEAD, 3, "worker lost");
    assertThat(rig.start(1)).isEmpty();
  }

  @Test
  void aFatalOutcomeEndsATaskThatHasAttemptsLeft() {
    rig.publish(record("a"));

    rig.report(rig.startOne(), outcome(Event.FATAL));

    assertThat(rig.get("a").state()).isEqualTo(State.DEAD);
  }

  @Test
  void retryAfterOverridesThePause() {
    rig.publish(record("a"));

    rig.report(rig.startOne(), new Outcome(Event.FAILED, true, null, "busy", 90_000L));

    assertThat(rig.get("a").dueAtMs()).isEqualTo(rig.nowMs + 90_000);
  }

  @Test
  void aReleasedTaskUsesNoAttemptAndIsReadyAtOnce() {
    rig.publish(record("a", "'retry':{'maxAttempts':1}"));

    rig.report(rig.startOne(), outcome(Event.RELEASED));

    assertThat(rig.start(1)).extracting(Assignment::attempt).containsExactly(1);
  }

  @Test
  void g3TheResultOfATimedOutAttemptIsStale() {
    rig.publish(record("a", "'timeout':'10s'"));
    Token first = rig.startOne();
    rig.pass(12_000);
    Token second = rig.startOne();

    assertThat(rig.report(first, outcome(Event.SUCCEEDED))).isFalse();
    assertThat(rig.get("a").state()).isEqualTo(State.RUNNING);
    assertThat(rig.report(second, outcome(Event.SUCCEEDED))).isTrue();
  }

  @Test
  void g4AResultSentAgainAfterACrashIsAcceptedAndChangesNothing() {
    rig.publish(record("a"));
    Token token = rig.startOne();
    rig.report(token, outcome(Event.SUCCEEDED));
    rig.restart();

    assertThat(rig.report(token, outcome(Event.FAILED))).isTrue();
    assertThat(rig.get("a").state()).isEqualTo(State.SUCCEEDED);
  }

  @Test
  void g7AnAttemptOutlivesItsOwner() {
    rig.publish(record("a"));
    Token token = rig.startOne();

    rig.checkpointAndRestart();

    assertThat(rig.start(1)).isEmpty();
    assertThat(rig.report(token, outcome(Event.SUCCEEDED))).isTrue();
  }

  @Test
  void aCancelledAttemptEndsCancelledUnlessItSucceeds() {
    rig.publish(record("fails"), record("succeeds"));
    List<Assignment> started = rig.start(2);
    rig.act("fails", Action.CANCEL);
    rig.act("succeeds", Action.CANCEL);

    rig.report(started.get(0).token(), outcome(Event.FAILED));
    rig.report(started.get(1).token(), outcome(Event.SUCCEEDED));

    assertThat(rig.get("fails").state()).isEqualTo(State.CANCELLED);
    assertThat(rig.get("succeeds").state()).isEqualTo(State.SUCCEEDED);
  }

  @Test
  void rule17ARepeatedGrantAndOneOfAnOlderPoolStartNothing() {
    rig.publish(record("a"), record("b"));
    PoolRequest grant =
        new PoolRequest("default", 2, new PoolRequest.Grant(1, Rig.QUEUE, "worker", 1));

    rig.partition.receive(grant);
    rig.settle();
    rig.partition.receive(grant);
    rig.request(new PoolRequest.Grant(9, Rig.QUEUE, "worker", 1));

    assertThat(rig.heard.handedOut).hasSize(1);
  }

  @Test
  void anUnhurriedResultSharesTheNextCommitOrHasItsOwnAfterAMoment() {
    rig.publish(Rig.records("task", 2));
    CompletableFuture<List<Boolean>> first = reportUnhurried(rig.startOne());
    assertThat(first).isNotDone();

    CompletableFuture<List<Boolean>> second = reportUnhurried(rig.startOne());
    assertThat(first).isCompletedWithValue(List.of(true));
    assertThat(second).isNotDone();

    rig.pass(100);
    assertThat(second).isCompletedWithValue(List.of(true));
  }

  private CompletableFuture<List<Boolean>> reportUnhurried(Token token) {
    Call.Result result = new Call.Result(token, Rig.outcome(Event.SUCCEEDED));
    CompletableFuture<List<Boolean>> answer =
        rig.call(0, null, new Call.Report(List.of(result), true));
    rig.settle();
    return answer;
  }
}
