package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.outcome;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Lookup;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecordApplierTest {
  private final Rig rig = new Rig();

  @Test
  void g1AnInvalidRecordIsRejectedAndItsNeighboursRun() {
    rig.publish(record("a"), "{", record("b"));

    assertThat(rig.runAll()).containsExactly("a", "b");
    assertThat(rig.rejections())
        .extracting(Rejection::offset, Rejection::value)
        .containsExactly(tuple(1L, "{"));
  }

  @Test
  void g1RecordsThatRetentionDeletedAreReportedAndTheRestRun() {
    rig.publish(record("a"));

    rig.log.expire(40);
    rig.publish(record("b"));

    assertThat(rig.heard.expiredRecords).isEqualTo(40);
    assertThat(rig.rejections())
        .singleElement()
        .extracting(Rejection::reason)
        .asString()
        .contains("records-expired", "40");
    assertThat(rig.runAll()).containsExactly("a", "b");
  }

  @Test
  void rule7AForwardThatIsResentAfterAGapIsNotTakenForARepeat() {
    String first = record("a", "'op':'replace'", "'payload':1");
    String second = record("a", "'op':'replace'", "'payload':2");
    rig.log.expire(40);
    rig.publish(record("local"));
    // Of three forwards only the last reaches Kafka, and then all are sent again.
    rig.forward(second, 9, 8);
    rig.checkpointAndRestart();
    rig.forward(record("b"), 7, 3);
    rig.checkpointAndRestart();
    rig.forward(first, 8, 7);
    rig.forward(second, 9, 8);
    rig.checkpointAndRestart();
    rig.forward(record("b"), 7, 3);
    rig.forward(first, 8, 7);

    assertThat(rig.get("a").spec().payload().text()).isEqualTo("2");
    assertThat(rig.runAll()).containsExactlyInAnyOrder("local", "a", "b");
  }

  @Test
  void rule7ALoneLateForwardAfterAGapDoesNotStopTheNext() {
    rig.log.expire(40);
    rig.publish(record("local"));
    rig.forward(record("second"), 9, 8);
    rig.forward(record("late"), 7, 3);
    rig.forward(record("third"), 12, 9);

    assertThat(rig.runAll()).containsExactly("local", "second", "late", "third");
  }

  @Test
  void rule8ANewTopicStartsOverAndDuplicatesAreStillKnown() {
    String withoutId = "{\"type\":\"t\"}";
    rig.log.recreate("old");
    rig.publish(withoutId, record("a"), record("b"));
    assertThat(rig.runAll()).hasSize(3);

    rig.log.recreate("new");
    rig.publish(withoutId, record("a"));
    rig.checkpointAndRestart();

    assertThat(rig.heard.position).isEqualTo(new TopicPosition("new", 2));
    assertThat(rig.runAll()).singleElement().asString().contains("new");
  }

  @Test
  void rule1NothingIsHandedOutAndNoOffsetCommittedWhileWritesFail() {
    rig.connection.writesFail = true;
    rig.publish(record("a"));
    rig.start(1);

    rig.pass(60_000);
    assertThat(rig.heard.handedOut).isEmpty();
    assertThat(rig.heard.committed).isEqualTo(TopicPosition.NONE);
    assertThat(rig.partition.available()).isFalse();

    rig.connection.writesFail = false;
    rig.pass(5_000);
    assertThat(rig.heard.handedOut).hasSize(1);
    assertThat(rig.heard.committed).isEqualTo(new TopicPosition("topic", 1));
  }

  @Test
  void aCancelWinsEvenIfItArrivesFirst() {
    rig.publish(record("a", "'op':'cancel'"), record("a"));

    assertThat(rig.runAll()).isEmpty();
    assertThat(rig.get("a").state()).isEqualTo(State.CANCELLED);
  }

  @Test
  void aCancelThatLeavesOutTheOrderingKeyHidesNoTask() {
    rig.publish(record("a", "'orderingKey':'k'"), record("a", "'op':'cancel'"));
    Task task = rig.get("a");

    assertThat(task.key().orderingKey()).isEqualTo("k");
    assertThat(rig.await(Lookup.cancelsThatMissed(rig, task.key())))
        .singleElement()
        .matches(cancel -> !cancel.key().ordered());
    assertThat(rig.runAll()).containsExactly("a");
  }

  @Test
  void g2ADelayCountsFromTheReadingOfARecordThatHasNoRealStamp() {
    LongStream.of(0, -1, rig.nowMs / 1_000)
        .forEach(stamp -> rig.log.append(record("at" + stamp, "'delay':'1h'"), stamp, null));
    rig.settle();
    rig.pass(3_599_999);

    assertThat(rig.runAll()).isEmpty();
    rig.pass(1);
    assertThat(rig.runAll()).hasSize(3);
  }

  @Test
  void afterDowntimeNoTaskStartsAheadOfItsCancel() {
    rig.publish(record("a"), record("b"));
    rig.pass(1_000);
    rig.takeOver();
    rig.partition.startAfter(new TopicPosition("topic", 3));
    assertThat(rig.runAll()).isEmpty();

    rig.publish(record("a", "'op':'cancel'"));

    assertThat(rig.runAll()).containsExactly("b");
  }

  @Test
  void storedTasksRunAfterTenSecondsWithoutKafka() {
    rig.publish(record("a"));
    rig.pass(1_000);
    rig.takeOver();

    rig.pass(10_000);

    assertThat(rig.runAll()).containsExactly("a");
  }

  @Test
  void aReplacementRunsAfterTheLiveAttemptAndAnOlderRevisionChangesNothing() {
    rig.publish(record("a", "'revision':1"));
    Token token = rig.startOne();

    rig.publish(
        record("a", "'op':'replace'", "'revision':3", "'payload':3"),
        record("a", "'op':'replace'", "'revision':2", "'payload':2"));

    assertThat(rig.start(1)).isEmpty();
    rig.report(token, outcome(Event.SUCCEEDED));
    assertThat(rig.start(1)).extracting(work -> work.payload().text()).containsExactly("3");
  }
}
