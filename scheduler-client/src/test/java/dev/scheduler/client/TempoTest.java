package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TempoTest {
  private static final long MS = 1_000_000;

  private final Tempo tempo = new Tempo(20, 0);
  private long nowNanos;

  @ParameterizedTest
  @CsvSource({
    // Attempts a second, a handler's milliseconds, elastic, tasks ahead, unhurried.
    "300, 1, true, 160, true", "300, 5, true, 20, false", "300, 50, true, 0, false",
    "5000, 1, true, 160, false", "50, 1, true, 0, false", "300, 1, false, 0, false"
  })
  void itSavesRoundTripsOnlyWhereNothingWaitsForThat(
      int perSecond, long handlerMs, boolean elastic, int ahead, boolean unhurried) {
    tempo.heard(reply(elastic), nowNanos);

    assertThat(afterASecond(perSecond, handlerMs)).isEqualTo(ahead);
    assertThat(tempo.unhurried()).isEqualTo(unhurried);
  }

  @Test
  void afterHandingTasksBackItTakesNoneAheadForAWhile() {
    tempo.heard(reply(true), nowNanos);
    tempo.overreached(nowNanos);

    assertThat(afterASecond(300, 1)).isZero();
    nowNanos += 10_000 * MS;
    afterASecond(300, 1);
    assertThat(afterASecond(300, 1)).isPositive();
  }

  @Test
  void afterAFailedPollItUsesNothingThatAnOlderServiceWouldRefuse() {
    tempo.heard(reply(true), nowNanos);
    afterASecond(300, 1);

    tempo.pollFailed();

    assertThat(tempo.unhurried()).isFalse();
    assertThat(afterASecond(300, 1)).isZero();
  }

  @Test
  void resultsOfOrderedTasksAreNeverUnhurried() throws IOException {
    String task = MockPool.task("a").replace("\"orderingKey\":null", "\"orderingKey\":\"k\"");
    tempo.heard(
        PollReply.parse(
            ("{\"elastic\":true,\"tasks\":[" + task + "]}").getBytes(UTF_8), null, new TestFlow()),
        nowNanos);

    assertThat(afterASecond(300, 1)).isPositive();
    assertThat(tempo.unhurried()).isFalse();
  }

  private int afterASecond(int attempts, long handlerMs) {
    IntStream.range(0, attempts).forEach(n -> tempo.ran(handlerMs * MS));
    nowNanos += 1_000 * MS;
    return tempo.ahead(10, nowNanos);
  }

  private static PollReply reply(boolean elastic) {
    return new PollReply(List.of(), List.of(), false, "20s", elastic);
  }
}
