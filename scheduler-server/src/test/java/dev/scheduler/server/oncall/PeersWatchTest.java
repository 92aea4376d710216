package dev.scheduler.server.oncall;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeersWatchTest {
  @ParameterizedTest
  @CsvSource({"10100,0", "14000,0", "17000,2000", "7000,-3000"})
  void aSlowAnswerIsNotTakenForAWrongClock(long theirMs, long offsetMs) {
    assertThat(PeersWatch.leastOffsetMs(10_000, theirMs, 15_000)).isEqualTo(offsetMs);
  }
}
