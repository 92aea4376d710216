package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.wire.Message;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ActorsTest {
  @Test
  void survivorsThatWereGivenEveryPartitionAreTheOnlyConsumers() {
    assertThat(Actors.leaveNoneForOthers(side(32), 32)).isTrue();
    assertThat(Actors.leaveNoneForOthers(side(16, 16), 32)).isTrue();
  }

  @Test
  void aSideThatLacksSomePartitionsMayHaveARival() {
    assertThat(Actors.leaveNoneForOthers(side(16), 32)).isFalse();
  }

  @Test
  void aSideWithAnInstanceForEachPartitionMayHaveARivalThatStandsBy() {
    assertThat(Actors.leaveNoneForOthers(side(1), 1)).isFalse();
  }

  private static List<Message.Presence> side(int... assigned) {
    return IntStream.of(assigned)
        .mapToObj(
            count -> new Message.Presence("", "", false, true, false, List.of(), 2, 2, true, count))
        .toList();
  }
}
