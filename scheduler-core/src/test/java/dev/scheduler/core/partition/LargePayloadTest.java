package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.ids;
import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.BulkAction;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Listing;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tasks of 900 kB, in the share of memory that a partition has in a heap of 512 MiB. */
class LargePayloadTest {
  private static final int MEMORY_BYTES = 4 << 20;
  private static final int TASKS = 40;
  private static final String PAYLOAD = "'payload':'" + "x".repeat(900_000) + "'";

  private final Rig rig = new Rig(MEMORY_BYTES);

  LargePayloadTest() {
    ids("t", TASKS).forEach(id -> rig.publish(record(id, PAYLOAD)));
    rig.checkpointAndRestart();
    rig.connection.rowsRead.clear();
  }

  @Test
  void eachIsReadAboutOnceToStartAndOnceToEndHoweverManySlotsThereAre() {
    List<Call.Result> results = new ArrayList<>();
    while (results.size() < TASKS) {
      List<Assignment> started = rig.start(1_000);
      assertThat(started).hasSize(1);
      results.add(new Call.Result(started.get(0).token(), outcome(Event.SUCCEEDED)));
    }

    assertThat(rig.await(rig.call(0, null, new Call.Report(results)))).containsOnly(true);
    assertThat(rig.connection.rowsRead.get(Table.LARGE_TASKS)).isLessThan(3 * TASKS);
    assertThat(rig.mostMemoryBytes).isLessThan(MEMORY_BYTES * 3 / 2);
  }

  @Test
  void listsAndDryRunsReadNoPayload() {
    Filter ready = rig.filter(Status.READY);

    assertThat(rig.await(new Listing(rig, ready, Map.of()).page(ListCursor.START, 100)).tasks())
        .hasSize(TASKS);
    assertThat(
            rig.await(
                    new BulkAction(rig, ready, Action.CANCEL, Map.of())
                        .run(ListCursor.START, 100, true, rig.format))
                .count())
        .isEqualTo(TASKS);
    assertThat(rig.connection.rowsRead).doesNotContainKey(Table.LARGE_TASKS);
  }

  @Test
  void aBulkActionReachesThemAll() {
    assertThat(rig.bulk(Action.CANCEL, 100, () -> {}, Status.READY)).isEqualTo(TASKS);
    assertThat(rig.mostMemoryBytes).isLessThan(MEMORY_BYTES * 3 / 2);
  }

  @Test
  void g8TheyLeaveRoomForSmallTasksWhileCheckpointsAreSlow() {
    rig.connection.refusesWrite = shelf -> shelf.table() == Table.LARGE_TASKS;
    rig.publish(record("small", "'priority':1"));
    IntStream.range(0, TASKS).forEach(grant -> rig.start(1));
    rig.request(
        new PoolRequest.Grant(1_000, new QueueKey("default", "default", "t", 1), "worker", 1));

    assertThat(rig.heard.handedOut)
        .extracting(work -> work.token().key().id())
        .containsExactly("small");
  }

  @Test
  void aTakeoverReadsALongLogInPagesThatCassandraCanSend() {
    Rig roomy = new Rig(1 << 30);
    for (String id : ids("t", 40)) {
      roomy.publish(record(id, PAYLOAD));
      roomy.get(id);
    }
    roomy.restart();

    assertThat(roomy.connection.largestReadBytes).isBetween(900_000L, 17 * 900_000L);
    assertThat(roomy.heard.offers).containsEntry(Rig.QUEUE, 40L);
  }
}
