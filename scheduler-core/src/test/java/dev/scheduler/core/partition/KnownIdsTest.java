package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.query.Call;
import java.util.List;
import java.util.function.Function;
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

  @Test
  void awayFromTheHomeOfItsIdATaskIsFoundAndAnAbsentOneCostsNoRead() {
    Rig first = new Rig(16 << 20, 2, FormatGate.NEWEST);
    String key =
        Rig.ids("key", 20).stream()
            .filter(one -> Routing.home(one, 2) == 0)
            .findFirst()
            .orElseThrow();
    List<String> ids = Rig.ids("id", 50).stream().filter(one -> Routing.home(one, 2) == 1).toList();
    Function<String, List<TaskKey>> find =
        id -> first.await(first.call(0, null, new Call.Find(id, null, 20)));
    first.publish(record(ids.get(0), "'orderingKey':'" + key + "'"));
    first.checkpointAndRestart();
    assertThat(ids).filteredOn(id -> !find.apply(id).isEmpty()).containsExactly(ids.get(0));
    first.publish(record(ids.get(1), "'orderingKey':'" + key + "'"));

    assertThat(find.apply(ids.get(0))).containsExactly(new TaskKey("default", key, ids.get(0)));
    assertThat(find.apply(ids.get(1))).containsExactly(new TaskKey("default", key, ids.get(1)));
    first.connection.failingReads = Integer.MAX_VALUE;
    assertThat(find.apply(ids.get(2))).isEmpty();
  }

  private void publish(String prefix, int count) {
    rig.publish(
        IntStream.range(0, count)
            .mapToObj(i -> record(prefix + i, "\"delay\":\"1d\""))
            .toArray(String[]::new));
  }
}
