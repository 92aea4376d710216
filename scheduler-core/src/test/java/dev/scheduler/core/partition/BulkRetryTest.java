package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.ids;
import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static dev.scheduler.core.partition.Rig.records;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Retried tasks of one ordering key run in the order that they first had. */
class BulkRetryTest {
  private static final String KEY = "'orderingKey':'k'";

  private final Rig rig = new Rig(128 << 10);
  private final List<String> ran = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"8, 100, 0", "900, 10000, 0", "900, 70, 3", "40, 7, 120000"})
  void g5DeadTasksRunInOrderThoughWorkersRunThemBetweenCalls(int tasks, int perCall, long apartMs) {
    rig.publish(records("t", tasks, KEY, "'payload':0"));
    for (int i = 0; i < tasks; i++) {
      rig.report(rig.startOne(), outcome(Event.FATAL));
      rig.pass(apartMs);
    }

    assertThat(rig.bulk(Action.RETRY, perCall, () -> ran.addAll(rig.runAll()), Status.DEAD))
        .isEqualTo(tasks);
    assertThat(ran).isEqualTo(ids("t", tasks));
  }

  @Test
  void tasksThatDieAgainAreNotRetriedAgain() {
    rig.publish(records("t", 30, KEY));
    killAll();

    assertThat(
            rig.bulk(
                Action.RETRY,
                7,
                () -> {
                  rig.pass(1);
                  killAll();
                },
                Status.DEAD))
        .isEqualTo(30);
  }

  @Test
  void g5TheOrderOfCancelsAndEarlierRetriesDoesNotCount() {
    rig.publish(records("t", 4, KEY));
    Stream.of("t2", "t0", "t3", "t1").forEach(id -> rig.act(id, Action.CANCEL));
    rig.pass(10);
    rig.act("t0", Action.RETRY);
    killAll();
    rig.checkpointAndRestart();
    rig.bulk(Action.RETRY, 100, () -> {}, Status.DEAD, Status.CANCELLED);

    assertThat(rig.runAll()).isEqualTo(ids("t", 4));
  }

  @Test
  void g5FutureTasksKeepTheOrderOfTheirTimes() {
    rig.publish(record("second", KEY, "'delay':'2h'"), record("first", KEY, "'delay':'1h'"));
    rig.bulk(Action.RETRY, 100, () -> {}, Status.SCHEDULED);

    assertThat(rig.runAll()).containsExactly("first", "second");
  }

  private void killAll() {
    for (List<Assignment> one = rig.start(1); !one.isEmpty(); one = rig.start(1)) {
      rig.report(one.get(0).token(), outcome(Event.FATAL));
    }
  }
}
