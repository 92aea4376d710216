package dev.scheduler.core.model.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0                                 | 0s
      135s                              | 2m15s
      2.25h                             | 2h15m
      .5s                               | 500ms
      2H45M                             | 2h45m
      1 Day, 2 hours and 3 mins         | 1d2h3m
      2 weeks                           | 14d
      1200µs                            | 2ms
      P1DT0,5H                          | 1d30m
      pt1m0.0001s                       | 1m1ms
      P3W                               | 21d
      P0Y0M2DT0H0M0S                    | 2d
      """)
  void commonFormsAreRead(String written, String meant) {
    assertThat(Durations.format(Durations.parseMs(written))).isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      45              | bare number
      2h45            | bare number
      -1s             | negative
      PT-1S           | negative
      3M              | minutes or months
      P3M             | vary in length
      1 year          | vary in length
      2 moons         | unknown unit "moons"
      1,5h            | not a duration
      PT              | not a duration
      ''              | not a duration
      3652426d        | over 10,000 years
      """)
  void aRefusalGivesTheCauseAndAnExample(String written, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parseMs(written))
        .withMessageContainingAll(cause, "write a duration like");
  }

  @Property(seed = "5")
  void ourFormAndTheJdksBothReadBack(@ForAll @LongRange(max = Durations.MAX_MS) long ms) {
    assertThat(Durations.parseMs(Durations.format(ms))).isEqualTo(ms);
    assertThat(Durations.parseMs(Duration.ofMillis(ms).toString())).isEqualTo(ms);
  }
}
