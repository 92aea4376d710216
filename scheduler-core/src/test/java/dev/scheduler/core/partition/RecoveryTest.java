package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.log.FencedException;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private final Rig rig = new Rig();

  @Test
  void aPartitionWhoseFirstReadsFailTriesAgainAndServesOnlyWhenLoaded() {
    rig.publish(record("a"));
    rig.pass(1_000);
    rig.connection.failingReads = 3;

    rig.takeOver();
    assertThat(rig.partition.available()).isFalse();
    rig.pass(1_000);

    assertThat(rig.partition.available()).isTrue();
    assertThat(rig.heard.retries).isEqualTo(3);
    assertThat(rig.get("a").state()).isEqualTo(State.WAITING);
  }

  @Test
  void aPartitionWhoseReadsKeepFailingRefusesCallsUntilTheyWorkAgain() {
    rig.connection.failingReads = Integer.MAX_VALUE;
    rig.publish(record("a"));
    rig.pass(7_000);
    assertThat(rig.partition.available()).isFalse();

    rig.connection.failingReads = 0;
    rig.pass(2_000);

    assertThat(rig.get("a").state()).isEqualTo(State.WAITING);
  }

  @Test
  void rule10AFormerOwnerHandsNothingOut() {
    rig.publish(record("a"));
    rig.store.claim(0, "successor").join();

    assertThatThrownBy(() -> rig.start(1)).isInstanceOf(FencedException.class);
    assertThat(rig.heard.handedOut).isEmpty();
  }

  @Test
  void rule11AnOwnerThatIsOvertakenDuringItsCheckpointLeavesTheLog() {
    rig.publish(record("a"));
    rig.startOne();
    List<Row> log = log();
    rig.connection.beforeWrite =
        shelf -> {
          if (shelf.table() == Table.SNAPSHOTS) {
            rig.store.claim(0, "successor").join();
          }
        };

    assertThatThrownBy(() -> rig.pass(2 * Rig.CHECKPOINT_MS)).isInstanceOf(FencedException.class);
    assertThat(log).isNotEmpty();
    // The one more is the checkpoint's own commit.
    assertThat(log()).containsAll(log).hasSize(log.size() + 1);
  }

  @Test
  void rule9ACommitThatLandsAfterItsEpochIsSealedIsNeverReplayed() {
    rig.publish(record("a"));
    rig.pass(1_000);
    long commits = rig.store.rows(Table.LOG).values().stream().mapToLong(List::size).sum();
    rig.store.claim(0, "a successor that dies after sealing").join();
    rig.store.seal(0, 1, commits).join();
    assertThatThrownBy(() -> rig.act("a", Action.CANCEL)).isInstanceOf(FencedException.class);

    rig.restart();

    assertThat(rig.get("a").state()).isEqualTo(State.WAITING);
  }

  @Test
  void rule12AFormerOwnerDoesNotSayThatATaskIsMissing() {
    rig.store.claim(0, "successor").join();

    assertThatThrownBy(() -> rig.act("a", Action.READ)).isInstanceOf(FencedException.class);
  }

  @Test
  void rule6ALogOfSeveralSegmentsIsReplayedAndThenDropped() {
    rig.publish(IntStream.range(0, 200).mapToObj(i -> record("t" + i)).toArray(String[]::new));
    assertThat(rig.runAll()).hasSize(200);
    assertThat(rig.store.rows(Table.LOG)).hasSizeGreaterThan(2);

    rig.restart();
    rig.pass(2 * Rig.CHECKPOINT_MS);

    assertThat(rig.store.rows(Table.LOG)).isEmpty();
    assertThat(rig.get("t199").state()).isEqualTo(State.SUCCEEDED);
  }

  @Test
  void rule6ASnapshotOfSeveralChunksIsReadBackAndThenDropped() {
    Rig wide = new Rig(64 << 20);
    String type = "x".repeat(240);
    wide.publish(
        IntStream.range(0, 4_000)
            .mapToObj(i -> "{\"type\":\"" + type + i + "\"}")
            .toArray(String[]::new));
    wide.pass(2 * Rig.CHECKPOINT_MS);
    Map<Shelf, List<Row>> first = wide.store.rows(Table.SNAPSHOTS);
    assertThat(first.values().stream().flatMap(List::stream)).hasSizeGreaterThan(2);

    wide.heard.offers.clear();
    wide.restart();
    assertThat(wide.heard.offers.values()).hasSize(4_000).containsOnly(1L);

    wide.pass(2 * Rig.CHECKPOINT_MS);
    assertThat(wide.store.rows(Table.SNAPSHOTS).keySet()).hasSize(2).isNotEqualTo(first.keySet());
  }

  @Test
  void aTaskThatEndsSoonAfterACheckpointSurvivesItAndIsWrittenOnlyOnce() {
    rig.publish(record("a"), record("b"));
    Token token = rig.startOne();
    rig.pass(Rig.CHECKPOINT_MS * 5 / 4);
    assertThat(rig.store.rows(Table.LOG)).isEmpty();
    assertThat(rig.store.rows(Table.TASKS)).isEmpty();

    rig.restart();
    assertThat(rig.report(token, Rig.outcome(Event.SUCCEEDED))).isTrue();
    assertThat(rig.runAll()).containsExactly("b");
    rig.checkpointAndRestart();
    assertThat(rig.store.rows(Table.DUE)).isEmpty();
    assertThat(rig.get("a").state()).isEqualTo(State.SUCCEEDED);
  }

  private List<Row> log() {
    return rig.store.rows(Table.LOG).values().stream().flatMap(List::stream).toList();
  }
}
