package dev.scheduler.core.model.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2032-02-29t10:15:30z                        | 2032-02-29T10:15:30.000Z
      2032-02-29 10:15-03                         | 2032-02-29T13:15:00.000Z
      2032-02-29 10:15:30 +0545                   | 2032-02-29T04:30:30.000Z
      2032-02-29 10:15:30 UTC                     | 2032-02-29T10:15:30.000Z
      2032-02-29T10:15:30,5+09:00[Asia/Tokyo]     | 2032-02-29T01:15:30.500Z
      2032-02-29T10:15:30.123000000Z              | 2032-02-29T10:15:30.123Z
      2032-02-29T23:59:59.9990000000001Z          | 2032-03-01T00:00:00.000Z
      2016-12-31T23:59:60Z                        | 2017-01-01T00:00:00.000Z
      0001-01-01T00:00:00Z                        | 0001-01-01T00:00:00.000Z
      9999-12-31T23:59:59.999999+00:00            | 9999-12-31T23:59:59.999Z
      """)
  void commonFormsAreRead(String written, String meant) {
    assertThat(Times.format(Times.parseMs(written))).isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2032-02-29T10:15                  | has no offset
      2032-02-29T10:15[Asia/Tokyo]      | has no offset
      2032-02-29                        | no time of day
      2033-02-29T10:15Z                 | does not exist
      2032-02-29T24:00Z                 | invalid hour
      2032-02-29T10:15+1                | invalid offset
      2032-02-29T10:15Z or so           | not an RFC 3339 time
      29.02.2032 10:15                  | not an RFC 3339 time
      1900000000.5                      | bare number
      +10000-01-01T00:00Z               | past the year 9999
      9999-12-31T23:30-01:00            | past the year 9999
      """)
  void aRefusalGivesTheCauseAndAnExample(String written, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Times.parseMs(written))
        .withMessageContainingAll(cause, "write a time like");
  }

  @Test
  void aDeadlinePastTheYear9999CanStillBeShown() {
    assertThat(Times.format(Times.MAX_MS + 1)).isEqualTo("+10000-01-01T00:00:00.000Z");
  }

  @Property(seed = "4")
  void aFormattedTimeReadsBackHereAndInTheJdk(@ForAll @LongRange(max = Times.MAX_MS) long ms) {
    assertThat(Times.parseMs(Times.format(ms))).isEqualTo(ms);
    assertThat(Instant.parse(Times.format(ms)).toEpochMilli()).isEqualTo(ms);
  }
}
