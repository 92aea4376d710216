package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Status;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G8, with backlogs many times the size of memory. */
class BacklogTest {
  private static final int MEMORY_BYTES = 128 << 10;
  private static final int TASKS = 5_000;

  private final Rig rig = new Rig(MEMORY_BYTES);

  @Test
  void veryManyKeysWithAFailingHeadHoldUpNoOtherKey() {
    for (int i = 0; i < TASKS; i++) {
      String key = "'orderingKey':'k" + i + "'";
      rig.publish(record("head", key, "'retry':{'backoff':'1h'}"), record("next", key));
    }
    int failed = 0;
    for (List<Assignment> heads = rig.start(20); !heads.isEmpty(); heads = rig.start(20)) {
      heads.forEach(head -> rig.report(head.token(), outcome(Event.FAILED)));
      failed += heads.size();
    }

    assertThat(failed).isEqualTo(TASKS);
    assertAnotherTaskRunsOnTimeInBoundedMemory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'delay':'30d'", "'pool':'unstaffed'", "'orderingKey':'stuck'"})
  void aBacklogThatCannotRunHoldsUpNoOtherTask(String field) {
    rig.publish(record("head", "'orderingKey':'stuck'", "'retry':{'backoff':'1h'}"));
    rig.report(rig.startOne(), outcome(Event.FAILED));

    rig.publish(
        IntStream.range(0, TASKS).mapToObj(i -> record("t" + i, field)).toArray(String[]::new));

    assertAnotherTaskRunsOnTimeInBoundedMemory();
  }

  @Test
  void g5ALineFarLongerThanMemoryRunsByRunAtAndThenByArrival() {
    List<Integer> arrivals = IntStream.range(0, 1_000).boxed().toList();
    for (int i : arrivals) {
      String runAt = "'runAt':'" + Instant.ofEpochSecond(i * 7 % 10) + "'";
      rig.publish(record("t" + i, "'orderingKey':'k'", runAt));
    }

    assertThat(rig.runAll())
        .isEqualTo(
            arrivals.stream()
                .sorted(Comparator.comparing(i -> i * 7 % 10))
                .map(i -> "t" + i)
                .toList());
  }

  @Test
  void aBulkCancelGoesThroughABacklogPageByPage() {
    rig.publish(IntStream.range(0, 1_000).mapToObj(i -> record("t" + i)).toArray(String[]::new));
    rig.publish(record("later", "'delay':'1s'"));
    int cancelled = rig.bulk(Action.CANCEL, 300, () -> {}, Status.READY);
    rig.pass(1_000);

    assertThat(cancelled).isEqualTo(1_000);
    assertThat(rig.runAll()).containsExactly("later");
  }

  private void assertAnotherTaskRunsOnTimeInBoundedMemory() {
    rig.publish(record("other", "'orderingKey':'free'", "'delay':'1m'"));
    rig.pass(60_000);

    assertThat(rig.heard.offers).containsEntry(Rig.QUEUE, 1L);
    assertThat(rig.runAll()).containsExactly("other");
    assertThat(rig.mostMemoryBytes).isLessThan(MEMORY_BYTES * 3 / 2);
  }
}
