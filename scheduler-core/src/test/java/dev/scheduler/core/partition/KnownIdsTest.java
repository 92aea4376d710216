package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.HistoryEntry;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KnownIdsTest {
  private static final int STORED = 20_000;

  private final Rig rig = new Rig();

  @Test
  void aNewIdNeedsNoReadOnceTheFilterIsFilled() {
    publish("old", 100);
    rig.connection.failingReads = Integer.MAX_VALUE;

    rig.publish(record("new"));

    assertThat(rig.startOne().key().id()).isEqualTo("new");
    assertThat(rig.heard.retries).isZero();
  }

  @Test
  void duplicatesAreFoundWhileAndAfterANewOwnerFillsItsFilterG6() {
    publish("old", STORED);
    rig.checkpointAndRestart();

    for (int round = 0; round < 3; round++) {
      publish("new-" + round + "-", STORED / 8);
      publish("old", STORED);
      rig.pass(2 * Rig.CHECKPOINT_MS);
    }

    for (int i = 0; i < STORED; i += 97) {
      assertThat(rig.get("old" + i).history())
          .extracting(HistoryEntry::event)
          .containsExactly(Event.SCHEDULED, Event.DUPLICATE);
      assertThat(rig.get("old" + i).serial()).isLessThan(rig.get("new-0-0").serial());
    }
  }

  private void publish(String prefix, int count) {
    rig.publish(
        IntStream.range(0, count)
            .mapToObj(i -> record(prefix + i, "\"delay\":\"1d\""))
            .toArray(String[]::new));
  }
}
