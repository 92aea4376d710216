package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static dev.scheduler.core.partition.Rig.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However an owner ends, the tables keep nothing of a task that has gone. */
class LeftoversTest {
  private final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"before the checkpoint", "before the snapshot", "before the deletes"})
  void noEntryOrLargeRowOutlivesItsTask(String end) {
    rig.publish(records("t", 20, "'orderingKey':'k'", "'expireAfter':'1h'"));
    rig.publish(record("shrinks", "'delay':'1h'", "'payload':'" + "x".repeat(5_000) + "'"));
    rig.checkpointAndRestart();
    rig.publish(record("shrinks", "'op':'replace'", "'delay':'2h'"));
    rig.get("shrinks");
    if (!end.equals("before the checkpoint")) {
      AtomicBoolean written = new AtomicBoolean();
      rig.connection.refusesWrite =
          shelf ->
              shelf.table() == Table.SNAPSHOTS
                  ? end.equals("before the snapshot") || written.getAndSet(true)
                  : written.get() && shelf.table() != Table.LOG;
      rig.pass(2 * Rig.CHECKPOINT_MS);
    }
    rig.runAll();
    rig.act("shrinks", Action.CANCEL);
    rig.partition.close();
    rig.connection.refusesWrite = shelf -> false;
    rig.restart();
    rig.pass(4 * Rig.CHECKPOINT_MS);

    assertThat(List.of(Table.DUE, Table.LINES, Table.LINE_HEADS, Table.LARGE_TASKS))
        .allSatisfy(table -> assertThat(rig.store.rows(table)).as("%s", table).isEmpty());
  }

  @Test
  void aLargeRowOfAnUnfinishedCheckpointGoesWhenItsTaskShrinks() {
    rig.connection.refusesWrite = shelf -> shelf.table() == Table.SNAPSHOTS;
    rig.publish(record("shrinks", "'delay':'1h'", "'payload':'" + "x".repeat(5_000) + "'"));
    rig.pass(2 * Rig.CHECKPOINT_MS);
    rig.partition.close();
    rig.connection.refusesWrite = shelf -> false;
    rig.restart();

    rig.publish(record("shrinks", "'op':'replace'", "'delay':'2h'"));
    rig.pass(4 * Rig.CHECKPOINT_MS);

    assertThat(rig.store.rows(Table.LARGE_TASKS)).isEmpty();
  }
}
