package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.diagnosis.ServiceFindings;
import dev.scheduler.core.query.Call;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ShelfSizeTest {
  private static final int BUCKETS = 4;

  @Test
  void openTasksCountAndFinalOnesUntilTheirTombstonesMayGo() {
    Rig rig = new Rig();
    rig.publish(Rig.records("later", 10 * BUCKETS, "'delay':'30d'"));
    rig.publish(Rig.records("now", 5 * BUCKETS));
    rig.runAll();
    rig.checkpointAndRestart();
    assertThat(shelfRows(rig)).isEqualTo(15);

    rig.jump(Duration.ofDays(9).toMillis());
    assertThat(shelfRows(rig)).as("long after they have expired").isEqualTo(15);

    rig.jump(Duration.ofDays(2).toMillis());
    assertThat(shelfRows(rig)).isEqualTo(10);
  }

  @Test
  void theDiagnosisWarnsAtHalfOfTheLimitAndNamesTheNextCount() {
    ServiceFindings rules = new ServiceFindings("here");

    assertThat(rules.shelves(3, 124_999, 32)).isEmpty();
    assertThat(rules.shelves(3, 125_000, 32).orElseThrow().advice()).endsWith("--partitions 64");
  }

  private static long shelfRows(Rig rig) {
    return rig.await(rig.call(0, null, new Call.Check(1_000))).shelfRows();
  }
}
