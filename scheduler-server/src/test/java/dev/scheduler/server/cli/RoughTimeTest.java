package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoughTimeTest {
  @ParameterizedTest
  @CsvSource({
    "9:00, 2030-01-10T08:00:00Z",
    "17:30, 2030-01-09T16:30:00Z",
    "Yesterday 09:00, 2030-01-09T08:00:00Z",
    "2030-01-02 09:00, 2030-01-02T08:00:00Z",
    "2030-01-02T09:00Z, 2030-01-02T09:00:00Z",
    "3h ago, 2030-01-10T08:00:00Z"
  })
  void aTimeIsReadInItsZone(String given, String meant) {
    assertThat(RoughTime.parse(given, ZonedDateTime.parse("2030-01-10T12:00+01:00[Europe/Berlin]")))
        .isEqualTo(Instant.parse(meant));
  }
}
