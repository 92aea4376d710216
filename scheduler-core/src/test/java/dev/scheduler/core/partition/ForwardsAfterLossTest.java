package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.topic.Origin;
import org.junit.jupiter.api.Test;

/** Rules 7 and 20: what a home makes of forwards once Kafka has lost some records. */
class ForwardsAfterLossTest {
  private static final String OLD = record("a", "'op':'replace'", "'payload':1");
  private static final String NEW = record("a", "'op':'replace'", "'payload':2");

  private final Rig rig = new Rig();

  @Test
  void g6AForwardThatIsResentAfterTheHomesLogWasCutIsARepeat() {
    rig.forward(OLD, origin(5, -1, -1));
    rig.publish(NEW, record("lost"));
    rig.log.cutTo(2);
    rig.checkpointAndRestart();

    rig.forward(OLD, origin(5, -1, -1));

    assertThat(rig.get("a").spec().payload().text()).isEqualTo("2");
  }

  @Test
  void g6AForwardThatWasTakenBeforeAGapIsARepeatAfterIt() {
    rig.forward(OLD, origin(5, -1, -1));
    rig.publish(NEW);
    rig.log.expire(10);
    rig.checkpointAndRestart();

    rig.forward(OLD, origin(5, -1, -1));

    assertThat(rig.get("a").spec().payload().text()).isEqualTo("2");
  }

  @Test
  void g1ALateCopyAfterAGapDoesNotHideThoseThatFailed() {
    rig.log.expire(10);
    rig.forward(record("second"), origin(9, 8, 7));
    rig.forward(record("expired"), origin(3, 2, 2));

    rig.forward(record("first"), origin(8, 7, 7));
    rig.forward(record("second"), origin(9, 8, 7));

    assertThat(rig.runAll()).contains("first", "second");
    assertThat(rig.heard.losses).isEmpty();
  }

  @Test
  void g1LostForwardsAreListedEvenIfTheOwnerDiesAsItFindsOut() {
    rig.connection.refusesWrite = shelf -> shelf.table() == Table.REJECTIONS;
    rig.forward(record("b"), origin(9, 8, 8));
    rig.partition.close();
    rig.connection.refusesWrite = shelf -> false;

    rig.restart();

    assertThat(rig.rejections()).singleElement().asString().contains("records-lost");
    assertThat(rig.runAll()).containsExactly("b");
  }

  @Test
  void afterARestoreAForwardFromAnUndoneGrowthDoesNotHideTheRecordsBeforeIt() {
    Rig restored = new Rig();
    // As an heir, partition 1 had applied its offset 4 itself, and forwarded only offset 5.
    restored.forward(Rig.record("fifth"), new Origin("topic", 1, 5, -1, 0, -1, 2));
    restored.forward(Rig.record("fourth"), 4, -1);
    restored.forward(Rig.record("fifth"), 5, 4);

    assertThat(restored.runAll()).containsExactly("fourth", "fifth");
  }

  private static Origin origin(long offset, long previous, long acknowledged) {
    return new Origin("topic", 1, offset, previous, 0, acknowledged);
  }
}
