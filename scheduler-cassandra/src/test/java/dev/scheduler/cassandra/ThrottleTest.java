package dev.scheduler.cassandra;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  @Test
  void aCallWaitsUntilAnEarlierOneHasEndedEvenByFailing() {
    Throttle throttle = new Throttle(1);
    CompletableFuture<String> first = new CompletableFuture<>();
    CompletableFuture<String> failing = throttle.run(() -> first);
    CompletableFuture<String> second = throttle.run(() -> completedFuture("second"));
    assertThat(second).isNotDone();

    first.completeExceptionally(new TimeoutException());

    assertThat(failing).isCompletedExceptionally();
    assertThat(second).isCompletedWithValue("second");
    assertThat(throttle.run(() -> completedFuture("third"))).isCompletedWithValue("third");
  }
}
