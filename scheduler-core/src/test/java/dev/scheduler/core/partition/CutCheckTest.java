package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.ids;
import static dev.scheduler.core.partition.Rig.record;
import static dev.scheduler.core.partition.Rig.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Routing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rule 20: Kafka comes back without the tail of its log. */
class CutCheckTest {
  private Rig rig = new Rig();
  private int payloads;

  @ParameterizedTest
  @CsvSource({
    // Records read, records kept, records published before anyone looks, a new owner looks.
    "100, 40, 0, false", "100, 40, 30, false", "100, 40, 200, false", "100, 99, 1, false",
        "100, 0, 150, false",
    "100, 40, 200, true", "100, 40, 0, true", "3000, 700, 2500, true", "3000, 1024, 10, false",
        "2048, 2047, 5, true"
  })
  void g1EveryLaterRecordBecomesOneTaskAndNoEarlierOneASecond(
      int read, int kept, int regrown, boolean newOwner) {
    append(read);
    rig.checkpointAndRestart();
    rig.log.cutTo(kept);
    append(regrown);
    if (newOwner) {
      rig.restart();
    } else {
      rig.settle();
    }
    append(20);
    rig.checkpointAndRestart();

    assertEachPayloadRunsOnce();
    assertThat(rig.heard.losses).hasSize(1);
    assertThat(rig.rejections())
        .singleElement()
        .satisfies(
            report -> {
              assertThat(report.offset()).isEqualTo(kept);
              assertThat(report.reason()).startsWith("records-lost").contains("read up to " + read);
            });
  }

  @Test
  void aSecondCutMayGoBehindTheFirstOrNot() {
    append(1_500);
    rig.checkpointAndRestart();
    for (int kept : List.of(1_200, 1_300, 900)) {
      rig.log.cutTo(kept);
      append(400);
      rig.settle();
      rig.pass(1_000);
      rig.restart();
    }

    assertEachPayloadRunsOnce();
    assertThat(rig.heard.losses).hasSize(3);
  }

  @Test
  void recordsInThePlaceOfLostMarkersAreRead() {
    append(5);
    rig.log.skip(3);
    rig.settle();
    rig.log.cutTo(5);
    append(3);
    rig.settle();

    assertEachPayloadRunsOnce();
  }

  @Test
  void aLogThatIsWholeIsNotTakenForCut() {
    for (int markers : List.of(0, 1, 5_000)) {
      append(700);
      rig.log.skip(markers);
      rig.checkpointAndRestart();
    }
    rig.log.expire(0);
    rig.checkpointAndRestart();

    assertThat(rig.rejections()).isEmpty();
    assertEachPayloadRunsOnce();
  }

  @Test
  void forwardsAfterACutAreOfANewGenerationEvenIfTheirOwnerDiedRightAfterForwarding() {
    rig = new Rig(16 << 20, 2, FormatGate.NEWEST);
    append(20);
    rig.settle();
    rig.log.cutTo(0);
    rig.log.published.clear();
    append(20);
    rig.restart();

    assertThat(forwards()).isNotEmpty().allMatch(origin -> origin.generation() == 1);
    assertThat(forwards().get(0).previousOffset()).isEqualTo(-1);
  }

  @Test
  void aHomeTakesANewGenerationAndDropsWhatIsLateFromTheOld() {
    rig.forward(record("a"), new Origin("topic", 1, 50, -1, 0, -1));
    rig.forward(record("b"), new Origin("topic", 1, 7, -1, 1, -1));
    rig.checkpointAndRestart();
    rig.forward(record("late"), new Origin("topic", 1, 51, 50, 0, 50));
    rig.forward(record("c"), new Origin("topic", 1, 8, 7, 1, 7));

    assertThat(rig.runAll()).containsExactly("a", "b", "c");
    assertThat(rig.heard.losses).isEmpty();
  }

  @Test
  void aHomeThatNeverSawTheLostForwardsReportsThemAndTakesTheNext() {
    rig.forward(record("a"), new Origin("topic", 1, 1, -1, 0, -1));
    rig.forward(record("overtook"), new Origin("topic", 1, 3, 2, 0, 1));
    rig.forward(record("b"), new Origin("topic", 1, 9, 8, 0, 8));

    assertThat(rig.runAll()).containsExactly("a", "b");
    assertThat(rig.rejections()).singleElement().asString().contains("records-lost", "partition 1");
  }

  @Test
  void rule22AForwardThatKafkaRefusesIsRejectedAndTheOthersCloseRanks() {
    rig = new Rig(16 << 20, 2, FormatGate.NEWEST);
    rig.log.mostForwardBytes = 100;
    String key =
        "'orderingKey':'"
            + ids("k", 20).stream()
                .filter(one -> Routing.home(one, 2) == 1)
                .findFirst()
                .orElseThrow()
            + "'";
    rig.publish(
        record("a", key),
        record("large", key, "'payload':'" + "x".repeat(100) + "'"),
        record("b", key));
    rig.pass(2 * Rig.CHECKPOINT_MS);

    assertThat(forwards()).extracting(Origin::previousOffset).containsExactly(-1L, 0L);
    assertThat(rig.rejections()).singleElement().asString().contains("offset=1", "too large");
    assertThat(rig.heard.committed.offset()).isEqualTo(3);
  }

  @Test
  void underFormat1ACutIsStillReported() {
    rig = new Rig(16 << 20, 1, 1);
    rig.publish(records("old", 10));
    rig.checkpointAndRestart();
    rig.log.cutTo(4);
    rig.restart();
    rig.publish(record("new"));

    assertThat(rig.heard.losses).singleElement().asString().contains("format 1");
    assertThat(rig.runAll()).hasSize(11);
  }

  @Test
  void aCutBehindWhatFormat1ReadIsNoticedThoughTheLogHasGrownAgain() {
    rig = new Rig(16 << 20, 1, 1);
    append(100);
    rig.checkpointAndRestart();
    rig.format.raiseTo(2);
    rig.checkpointAndRestart();
    rig.checkpointAndRestart();

    rig.log.cutTo(90);
    append(50);
    rig.restart();

    assertThat(rig.heard.losses).singleElement().asString().contains("may be lost too");
  }

  /** Records with no id, which only their made ids tell apart. */
  private void append(int count) {
    for (int i = 0; i < count; i++) {
      rig.log.append("{\"type\":\"t\",\"payload\":" + payloads++ + "}", rig.nowMs, null);
    }
  }

  private void assertEachPayloadRunsOnce() {
    List<Integer> started = new ArrayList<>();
    for (List<Assignment> some = rig.start(1_000); !some.isEmpty(); some = rig.start(1_000)) {
      some.forEach(work -> started.add(Integer.valueOf(work.payload().text())));
    }
    assertThat(started)
        .hasSize(payloads)
        .doesNotHaveDuplicates()
        .isEqualTo(IntStream.range(0, payloads).boxed().toList());
  }

  private List<Origin> forwards() {
    return rig.log.published.stream()
        .filter(Outgoing.ToHome.class::isInstance)
        .map(sent -> ((Outgoing.ToHome) sent).record().origin())
        .toList();
  }
}
