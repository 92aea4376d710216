package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.QUEUE;
import static dev.scheduler.core.partition.Rig.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.pool.PoolRequest;
import org.junit.jupiter.api.Test;

/** A pool gives the slots of a grant that it has written off to others, so that must not start. */
class WrittenOffGrantTest {
  private final Rig rig = new Rig();

  @Test
  void aGrantToAnEarlierOwnerStartsNothing() {
    rig.publish(record("a"));
    rig.restart();

    rig.request(new PoolRequest.Grant(1, QUEUE, "worker", 1, 0, 1));
    assertThat(rig.heard.handedOut).isEmpty();

    rig.request(new PoolRequest.Grant(2, QUEUE, "worker", 1, 0, 2));
    assertThat(rig.heard.handedOut).hasSize(1);
  }

  @Test
  void aGrantThatAFullUpdateHasSeenAndNotAnsweredStartsNothing() {
    rig.publish(record("a"));
    rig.checkpointAndRestart();
    rig.partition.receive(new PoolRequest(QUEUE.pool(), 1, new PoolRequest.Resync(0, 1)));

    // It must wait for its task to be read, and so misses the commit of the full update.
    rig.request(new PoolRequest.Grant(1, QUEUE, "worker", 1));
    assertThat(rig.heard.handedOut).isEmpty();

    rig.request(new PoolRequest.Grant(2, QUEUE, "worker", 1));
    assertThat(rig.heard.handedOut).hasSize(1);
  }
}
