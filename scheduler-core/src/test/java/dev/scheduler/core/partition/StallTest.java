package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Call;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** The store stops answering, or takes commits and no checkpoints. */
class StallTest {
  private final Rig rig = new Rig(64 << 10);

  @Test
  void aPartitionWhoseCheckpointsStallRefusesCallsUntilTheyGoOn() {
    rig.publish(record("a", "'payload':'" + "x".repeat(1_000) + "'"));
    rig.connection.refusesWrite = shelf -> shelf.table() == Table.SNAPSHOTS;
    boolean answered = true;
    for (int calls = 0; answered && calls < 1_000; calls++) {
      CompletableFuture<Answer> answer = rig.call(0, null, new Call.Act(key("a"), Action.RETRY));
      rig.settle();
      answered = answer.isDone();
    }
    rig.pass(6_000);
    assertThat(rig.partition.available()).isFalse();

    rig.connection.refusesWrite = shelf -> false;
    rig.pass(2_000);
    assertThat(rig.partition.available()).isTrue();
  }

  @Test
  void aCancelWhoseCallerGaveUpDuringAReadIsDropped() {
    rig.publish(record("a", "'delay':'1h'"));
    rig.checkpointAndRestart();
    rig.connection.failingReads = Integer.MAX_VALUE;
    cancelAndGiveUp("a");
    rig.connection.failingReads = 0;
    rig.pass(2_000);

    assertThat(rig.get("a").state()).isEqualTo(State.WAITING);
  }

  @Test
  void aCancelWhoseCallerGaveUpBehindAStalledCommitIsDropped() {
    rig.connection.writesFail = true;
    rig.publish(record("a"));
    rig.pass(2_500);
    cancelAndGiveUp("a");
    rig.connection.writesFail = false;
    rig.pass(2_000);

    assertThat(rig.runAll()).containsExactly("a");
  }

  private void cancelAndGiveUp(String id) {
    CompletableFuture<Answer> answer = rig.call(0, null, new Call.Act(key(id), Action.CANCEL));
    rig.settle();
    rig.pass(5_000);
    assertThat(answer.completeExceptionally(new TimeoutException())).isTrue();
  }

  private static TaskKey key(String id) {
    return new TaskKey("default", "", id);
  }
}
