package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Entries vanish from the indexes while no owner has their tasks in memory. */
class AuditTest {
  private final Rig rig = new Rig(256 << 10);

  @Test
  void aTaskThatLostItsDueEntryAmongManyStillRunsOnce() {
    List<String> ids = IntStream.range(0, 500).mapToObj(i -> "t" + i + "x").toList();
    ids.forEach(id -> rig.publish(Rig.record(id)));
    lose(Table.DUE, "t250x");

    assertThat(rig.runAll()).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(rig.heard.repairs).singleElement().asString().contains("t250x");
  }

  @Test
  void aTaskThatIsFarAheadIsRepairedLongBeforeItsTime() {
    rig.publish(Rig.record("far", "'delay':'1h'"));
    lose(Table.DUE, "far");

    auditAll();
    rig.checkpointAndRestart();
    auditAll();
    rig.pass(Duration.ofHours(1).toMillis());

    assertThat(rig.heard.repairs).hasSize(1);
    assertThat(rig.runAll()).containsExactly("far");
    assertThat(rig.heard.damage).isEmpty();
  }

  @Test
  void aTaskThatLostItsPlaceInALineGetsItBackG5() {
    Stream.of("first", "second", "third")
        .forEach(id -> rig.publish(Rig.record(id, "'orderingKey':'k'")));
    lose(Table.LINES, "second");

    auditAll();

    assertThat(rig.runAll()).containsExactly("first", "second", "third");
    assertThat(rig.heard.repairs).hasSize(1);
  }

  @Test
  void g5ALineThatLostItsRowIsMendedWhenItsHeadRuns() {
    rig.publish(Rig.records("t", 40, "'orderingKey':'k'"));
    lose(Table.LINE_HEADS, "t0");

    assertThat(rig.runAll()).isEqualTo(Rig.ids("t", 40));
    assertThat(rig.heard.repairs).singleElement().asString().contains("head");
  }

  @Test
  void g5ALineThatLostItsRowIsMendedWhileItsHeadWaits() {
    rig.publish(Rig.records("t", 5, "'orderingKey':'k'", "'retry':{'backoff':'1h'}"));
    rig.report(rig.startOne(), Rig.outcome(Event.FAILED));
    lose(Table.LINE_HEADS, "t0");
    auditAll();
    rig.checkpointAndRestart();
    rig.publish(Rig.record("t5", "'orderingKey':'k'"));

    assertThat(rig.runAll()).isEmpty();
    rig.act("t0", Action.RETRY);
    assertThat(rig.runAll()).isEqualTo(Rig.ids("t", 6));
  }

  @Test
  void aLineThatLostItsRowAndItsHeadGoesOn() {
    rig.publish(Rig.record("gone", "'orderingKey':'k'", "'pool':'lost'"));
    rig.publish(Rig.records("t", 3, "'orderingKey':'k'"));
    lose(Table.LINE_HEADS, "gone");
    lose(Table.TASKS, "lost");
    auditAll();

    assertThat(rig.runAll()).isEqualTo(Rig.ids("t", 3));
  }

  @Test
  void theAuditGetsPastMoreExpiredTasksThanAScanMayCross() {
    rig.publish(Rig.records("order-000", 2_000));
    rig.runAll();
    rig.pass(Rig.KEEP_MS + 60_000);
    rig.store.mostTombstones = 100;
    rig.publish(Rig.record("order-0009999", "'delay':'1h'"));
    lose(Table.DUE, "order-0009999");
    IntStream.range(0, 100).forEach(round -> auditAll());
    int narrowed = rig.heard.crowdedScans;
    IntStream.range(0, 100).forEach(round -> auditAll());

    assertThat(rig.heard.repairs).singleElement().asString().contains("order-0009999");
    assertThat(rig.heard.crowdedScans).isPositive().isEqualTo(narrowed);
  }

  private void auditAll() {
    for (int page = 0; page < 4; page++) {
      rig.partition.audit();
      rig.settle();
    }
  }

  private void lose(Table table, String id) {
    rig.pass(4 * Rig.CHECKPOINT_MS);
    rig.store
        .rows(table)
        .forEach(
            (shelf, rows) ->
                rows.stream()
                    .filter(row -> row.value().text().contains(id))
                    .forEach(
                        row ->
                            rig.store
                                .write(
                                    shelf, List.of(new Change.Delete(row.key())), rig.nowMs * 1_000)
                                .join()));
    rig.pass(1);
    rig.restart();
  }
}
