package dev.scheduler.cassandra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EpochReadsTest {
  private final List<CompletableFuture<Map<Integer, Long>>> answers = new CopyOnWriteArrayList<>();
  private final EpochReads reads =
      new EpochReads(
          partitions -> {
            CompletableFuture<Map<Integer, Long>> answer = new CompletableFuture<>();
            answers.add(answer);
            return answer;
          });

  @Test
  void rule10NoCallerGetsAReadThatBeganBeforeItsCall() {
    CompletableFuture<Long> first = reads.of(1);
    CompletableFuture<Long> second = reads.of(1);

    answers.get(0).complete(Map.of(1, 4L));
    assertThat(first).isCompletedWithValue(4L);
    assertThat(second).isNotDone();

    awaitReads(2);
    answers.get(1).complete(Map.of(1, 5L));
    assertThat(second.join()).isEqualTo(5L);
  }

  @Test
  void aReadThatHangsHoldsUpNoOther() {
    CompletableFuture<Long> hung = reads.of(1);
    CompletableFuture<Long> other = reads.of(2);

    awaitReads(2);
    answers.get(1).complete(Map.of());

    assertThat(other.join()).isZero();
    assertThat(hung).isNotDone();
  }

  @Test
  void aPartitionWithNoQuorumFailsAlone() {
    CompletableFuture<Map<Integer, Long>> held = new CompletableFuture<>();
    EpochReads partial =
        new EpochReads(
            partitions ->
                partitions.contains(0)
                    ? held
                    : partitions.contains(1)
                        ? CompletableFuture.failedFuture(new IllegalStateException("no quorum"))
                        : CompletableFuture.completedFuture(Map.of(2, 7L)));
    CompletableFuture<Long> first = partial.of(0);
    CompletableFuture<Long> without = partial.of(1);
    CompletableFuture<Long> with = partial.of(2);
    held.complete(Map.of());

    assertThat(first.join()).isZero();
    assertThat(with.join()).isEqualTo(7L);
    assertThatThrownBy(without::join).hasRootCauseMessage("no quorum");
  }

  private void awaitReads(int count) {
    await().atMost(Duration.ofSeconds(30)).until(() -> answers.size() >= count);
  }
}
