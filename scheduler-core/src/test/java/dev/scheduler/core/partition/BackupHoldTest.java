package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.BackupCall;
import dev.scheduler.core.query.Backups;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackupHoldTest {
  private static final long MINUTE_MS = 60_000;

  private Rig rig = new Rig();

  private void hold(String id) {
    rig.await(new Backups(rig).hold(id, id::equals, MINUTE_MS, Map.of()));
  }

  private void end(String id) {
    rig.await(new Backups(rig).end(id));
  }

  /** All that a restore loads. */
  private Map<Table, Object> tables() {
    return Stream.of(Table.values())
        .filter(table -> table != Table.LOG)
        .collect(Collectors.toMap(table -> table, rig.store::rows));
  }

  @Test
  void tasksRunAndNoTableChangesThoughThePartitionIsTakenOverTwice() {
    rig.publish(record("before", "'delay':'1h'"));
    hold("a");
    Map<Table, Object> held = tables();
    assertThat(rig.store.rows(Table.TASKS)).isNotEmpty();

    for (int owner = 0; owner < 3; owner++) {
      rig.publish(record("during-" + owner));
      assertThat(rig.runAll()).containsExactly("during-" + owner);
      rig.pass(3 * Rig.CHECKPOINT_MS);
      rig.restart();
    }
    assertThat(tables()).isEqualTo(held);

    end("a");
    rig.checkpointAndRestart();
    assertThat(tables()).isNotEqualTo(held);
    assertThat(rig.get("during-0").state()).isEqualTo(State.SUCCEEDED);
    assertThatThrownBy(() -> end("")).hasMessageContaining("has not held");
  }

  @Test
  void aHoldEndsByItselfAndItsSuccessorIsNotTakenForIt() {
    hold("a");
    hold("a");
    assertThatThrownBy(() -> hold("b")).hasMessageContaining("another backup holds");
    rig.pass(MINUTE_MS);
    assertThatThrownBy(() -> end("a")).hasMessageContaining("its time ran out");

    hold("b");
    assertThatThrownBy(() -> end("a")).hasMessageContaining("has not held");
    end("b");
  }

  @Test
  void aHoldGivesWayBeforeTasksWouldWaitForMemory() {
    rig = new Rig(200_000);
    hold("a");
    rig.publish(Rig.records("flood-", 2_000));

    assertThat(rig.runAll()).hasSize(2_000);
    assertThatThrownBy(() -> end("a")).hasMessageContaining("memory");
  }

  @Test
  void aRepeatedBeginIsAnsweredByTheOneCheckpoint() {
    rig.await(rig.call(0, null, new BackupCall(BackupCall.Verb.PREPARE, "a", 0)));
    BackupCall begin = new BackupCall(BackupCall.Verb.BEGIN, "a", MINUTE_MS);
    var first = rig.call(0, null, begin);
    var second = rig.call(0, null, begin);
    assertThat(List.of(rig.await(first).hold(), rig.await(second).hold())).containsOnly("a");
  }

  @Test
  void aSuccessorDoesNotBeginWhatItHasNotPrepared() {
    rig.await(rig.call(0, null, new BackupCall(BackupCall.Verb.PREPARE, "a", 0)));
    rig.restart();
    assertThat(
            rig.await(rig.call(0, null, new BackupCall(BackupCall.Verb.BEGIN, "a", MINUTE_MS)))
                .hold())
        .isEmpty();
  }

  @Test
  void aPreparedPartitionKeepsItsLettersButNotForLong() {
    FlowRig flows = new FlowRig(rig) {};
    rig.publish(record("first"), record("second"));
    Map<String, Assignment> parents = flows.startAll();
    rig.await(rig.call(0, null, new BackupCall(BackupCall.Verb.PREPARE, "a", 0)));
    flows.suspend(parents.get("first"), FlowRig.children("parts", record("sent")));
    flows.startOnly("sent");
    // Its letter waits behind the one that is kept.
    flows.suspend(parents.get("second"), FlowRig.children("parts", record("behind")));
    assertThat(flows.startAll()).isEmpty();

    rig.pass(10_000);
    flows.startOnly("behind");
  }
}
