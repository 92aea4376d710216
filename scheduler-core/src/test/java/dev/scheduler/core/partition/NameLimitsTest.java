package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.ids;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.task.QueueKey;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A producer puts an id where a name belongs. This rig allows five of each kind. */
class NameLimitsTest {
  private final Rig rig = new Rig(16 << 20, 1, FormatGate.NEWEST, 5);

  @ParameterizedTest
  @ValueSource(strings = {"pool", "tenant", "type"})
  void g1RecordsPastALimitAreRejectedAndNameItsSetting(String field) {
    flood(field);

    assertThat(rig.rejections())
        .hasSize(15)
        .allMatch(one -> one.reason().contains("max-" + field + "s (5)"));
    assertThat(rig.log.published).hasSize(15);
  }

  @Test
  void g8ATypeThatWorkersHaveRunIsNotLockedOut() {
    rig.publish(record("before"));
    rig.runAll();
    rig.pass(300_000);
    flood("type");
    rig.publish(record("after"));

    assertThat(rig.runAll()).containsExactly("after");
  }

  @Test
  void g8AnotherTenantsTypesAndTheClustersPoolsAreNotLockedOut() {
    rig.names.whenPoolsAreScarce(() -> rig.names.clusterHas(Set.of("staffed")));
    flood("type");
    flood("pool");
    rig.pass(20_000);
    rig.publish(record("a", "'tenant':'acme'"), record("b", "'pool':'staffed'", "'tenant':'acme'"));

    assertThat(rig.rejections()).noneMatch(one -> one.value().contains("acme"));
  }

  @Test
  void namesCountThroughATakeoverAndAreFreeOnceTheirTasksAreGone() {
    flood("type");
    rig.pass(300_000);
    rig.restart();
    rig.publish(record("refused"));
    rig.bulk(Action.CANCEL, 100, () -> {}, Status.READY);
    rig.pass(60_000);
    rig.publish(record("admitted"));

    assertThat(rig.runAll()).containsExactly("admitted");
  }

  @Test
  void rule7ARejectedForwardDoesNotStopTheNext() {
    flood("pool");
    rig.forward(record("a", "'pool':'new'"), 1, -1);
    rig.forward(record("b"), 2, 1);

    assertThat(rig.runAll()).containsExactly("b");
  }

  @Test
  void queuesStayWithinMemoryAndLeaveRoomForAnotherPool() {
    Rig small = new Rig(400_000);
    for (int queue = 0; queue < 4 * 5 * 5 * 19; queue++) {
      small.publish(
          "{\"pool\":\"p%d\",\"tenant\":\"c%d\",\"type\":\"t%d\",\"priority\":%d}"
              .formatted(queue % 4, queue / 4 % 5, queue / 20 % 5, queue / 100 - 9));
    }
    small.publish(record("usual"));

    assertThat(small.rejections())
        .hasSize(920)
        .allMatch(one -> one.reason().contains("only 1000 queues"));
    assertThat(small.runAll()).containsExactly("usual");
  }

  @Test
  void namesCountThroughAClockThatIsSetBack() {
    flood("type");
    rig.jump(-600_000);

    rig.publish(record("refused"));

    assertThat(rig.runAll()).isEmpty();
  }

  @Test
  void aCheckpointThatANewQueueMakesDueStartsInTheSameStep() {
    Rig small = new Rig(64 << 10);
    AtomicInteger writes = new AtomicInteger();
    small.connection.beforeWrite = shelf -> writes.incrementAndGet();
    for (String type : ids("type-", 150)) {
      small.log.append("{\"type\":\"" + type + "\"}", small.nowMs, null);
      small.partition.receive(small.log.poll());
      small.partition.step();
      int before = writes.get();

      small.partition.step();

      assertThat(writes).hasValue(before);
      small.settle();
    }
  }

  private void flood(String field) {
    String type = field.equals("type") ? "" : "\"type\":\"t\",";
    rig.publish(
        ids("order-", 20).stream()
            .map(name -> "{" + type + "\"" + field + "\":\"" + name + "\"}")
            .toArray(String[]::new));
  }

  @Test
  void aRefusedSubmissionLeavesNoneOfItsNamesCounted() {
    List<QueueKey> tooMany =
        IntStream.range(0, 6)
            .mapToObj(n -> new QueueKey("default", "default", "type-" + n, 0))
            .toList();

    assertThat(rig.names.refusal(tooMany, rig.nowMs)).contains("max-types");

    rig.publish(record("valid"));
    assertThat(rig.runAll()).containsExactly("valid");
  }
}
