package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolLinksTest {
  private final Rig rig = new Rig();
  private final List<Update> updates = rig.heard.updates;

  @Test
  void aPayloadThatAGrantHasNoRoomForWaitsAndItsSizeIsNamed() {
    rig.publish(
        Rig.record("small"), Rig.record("large", "'payload':'" + "x".repeat(900_000) + "'"));

    rig.request(new PoolRequest.Grant(1, Rig.QUEUE, "worker", 2, PayloadBudget.SMALL_BYTES, 0));
    assertThat(rig.heard.handedOut).hasSize(1);
    assertThat(last().answered()).containsExactly(1L);
    assertThat(rig.heard.offers).isEqualTo(Map.of(Rig.QUEUE, 1L));
    assertThat(updates).extracting(Update::payloadBytes).contains(Map.of(Rig.QUEUE, 1 << 20));

    rig.request(new PoolRequest.Grant(2, Rig.QUEUE, "worker", 1, 1 << 20, 0));
    assertThat(rig.heard.handedOut).hasSize(2);
  }

  @Test
  void aResyncAnswersTheGrantsThatStillWaitAndIsNamedInItsOwnAnswer() {
    rig.publish(Rig.record("a"));

    rig.partition.receive(
        new PoolRequest("default", 1, new PoolRequest.Grant(1, Rig.QUEUE, "worker", 1)));
    rig.request(new PoolRequest.Resync(1, 7));

    assertThat(rig.heard.handedOut).isEmpty();
    assertThat(last().answered()).containsExactly(1L);
    assertThat(last().resync()).isEqualTo(7);
  }

  @Test
  void anUpdateThatAnswersAPoolAndItsSuccessorNamesTheSuccessorsResync() {
    rig.publish(Rig.record("a"));

    rig.partition.receive(new PoolRequest("default", 1, new PoolRequest.Resync(0, 7)));
    rig.partition.receive(new PoolRequest("default", 2, new PoolRequest.Resync(0, 900)));
    rig.settle();

    assertThat(last().resync()).isEqualTo(900);
  }

  @Test
  void aGrantThatStartsNothingWhileAFullUpdateIsCommittedIsNotTakenOffTheLastOffer() {
    rig.publish(Rig.record("large", "'payload':'" + "x".repeat(900_000) + "'"));
    rig.partition.receive(new PoolRequest("default", 1, new PoolRequest.Resync(0, 1)));
    rig.partition.step();
    rig.partition.receive(
        new PoolRequest(
            "default",
            1,
            new PoolRequest.Grant(1, Rig.QUEUE, "worker", 1, PayloadBudget.SMALL_BYTES, 0)));
    rig.partition.step();
    rig.settle();

    assertThat(updates)
        .filteredOn(update -> !update.offers().isEmpty())
        .last()
        .extracting(Update::offers, Update::grantsSeen)
        .containsExactly(Map.of(Rig.QUEUE, 1L), 1L);
  }

  @Test
  void aPartitionThatHasNothingOfAPoolAnswersOnceAndSendsNoBeats() {
    rig.request(new PoolRequest.Resync(0, 1));
    rig.pass(300_000);

    assertThat(updates).singleElement().matches(Update::vacant);
  }

  @Test
  void beatsGoOnWhileATaskWaitsAndEndAfterIt() {
    rig.publish(Rig.record("a", "'delay':'10m'"));
    rig.pass(300_000);
    updates.clear();
    rig.pass(60_000);
    assertThat(updates).hasSize(4).allMatch(Update::beat);

    rig.pass(300_000);
    assertThat(rig.runAll()).containsExactly("a");
    rig.pass(70_000);
    updates.clear();
    rig.pass(60_000);
    assertThat(updates).isEmpty();
  }

  private Update last() {
    return updates.get(updates.size() - 1);
  }
}
