package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.partition.log.FencedException;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Lookup;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LookupTest {
  private final Rig rig = new Rig();

  @Test
  void aReadThatFindsItsTaskIsFencedOnce() {
    rig.publish(Rig.record("a"));
    rig.checkpointAndRestart();
    rig.connection.epochReads = 0;

    assertThat(rig.get("a").key().id()).isEqualTo("a");

    assertThat(rig.connection.epochReads).isOne();
  }

  @Test
  void rule12AFormerOwnerDoesNotSayThatATaskIsMissing() {
    rig.store.claim(0, "another").join();

    CompletableFuture<Answer> answer = Lookup.act(rig, "a", "default", null, Action.READ, Map.of());

    assertThatThrownBy(rig::settle).isInstanceOf(FencedException.class);
    assertThat(answer).isNotDone();
  }
}
