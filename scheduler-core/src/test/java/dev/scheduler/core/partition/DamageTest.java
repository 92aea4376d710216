package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.port.store.Table;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One stored row cannot be decoded. */
class DamageTest {
  private static final String KEY = "'orderingKey':'k'";

  private final Rig rig = new Rig();

  @Test
  void theTaskIsReportedAndDeadAndTheOthersRun() {
    rig.publish(record("first"), record("broken"), record("last"));

    damage(Table.TASKS, "broken");

    assertThat(rig.runAll()).containsExactly("first", "last");
    assertThat(rig.get("broken").state()).isEqualTo(State.DEAD);
    assertThat(rig.heard.damage).anyMatch(report -> report.contains("broken"));
    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 0L);
  }

  @Test
  void theHeadOfALineFreesItsKey() {
    rig.publish(record("broken", KEY), record("second", KEY), record("third", KEY));

    damage(Table.TASKS, "broken");

    assertThat(rig.runAll()).containsExactly("second", "third");
  }

  @Test
  void aTaskWithinALineIsPassedOver() {
    rig.publish(record("first", KEY), record("broken", KEY), record("third", KEY));

    damage(Table.TASKS, "broken");

    assertThat(rig.runAll()).containsExactly("first", "third");
    rig.publish(record("fourth", KEY));
    assertThat(rig.runAll()).containsExactly("fourth");
  }

  @Test
  void theResultOfARunningTaskIsStaleAndItsKeyIsFreed() {
    rig.publish(record("broken", KEY), record("second", KEY));
    Token token = rig.startOne();

    damage(Table.TASKS, "broken");

    assertThat(rig.report(token, outcome(Event.SUCCEEDED))).isFalse();
    assertThat(rig.runAll()).containsExactly("second");
  }

  @Test
  void aLineWhoseOwnRowIsDamagedStillRunsInOrder() {
    List<String> ids = IntStream.range(0, 100).mapToObj(i -> "t" + i).toList();
    rig.publish(ids.stream().map(id -> record(id, KEY)).toArray(String[]::new));

    damage(Table.LINE_HEADS, "k");

    assertThat(rig.runAll()).isEqualTo(ids);
    assertThat(rig.heard.damage).singleElement().asString().contains("cannot be decoded");
  }

  @Test
  void aReplaceMendsTheTask() {
    rig.publish(record("broken", KEY), record("second", KEY));
    damage(Table.TASKS, "broken");

    rig.publish(record("broken", KEY, "'op':'replace'"));

    assertThat(rig.runAll()).containsExactly("second", "broken");
  }

  private void damage(Table table, String name) {
    // A running task reaches the tables only at its second checkpoint.
    rig.pass(3 * Rig.CHECKPOINT_MS);
    rig.store
        .rows(table)
        .forEach(
            (shelf, rows) ->
                rows.stream()
                    .filter(row -> row.key().text().contains(name))
                    .forEach(row -> rig.store.damage(shelf, row.key(), Bytes.utf8("garbage"))));
    rig.restart();
  }
}
