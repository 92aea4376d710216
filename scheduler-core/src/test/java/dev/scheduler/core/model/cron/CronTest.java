package dev.scheduler.core.model.cron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.model.record.Times;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      30 2 * * *        | Europe/Berlin    | 2027-03-27T12:00Z      | 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00
      0,30 2,3 * * *    | Europe/Berlin    | 2027-03-27T12:00Z      | 2027-03-28T03:00+02:00 2027-03-28T03:30+02:00
      30 2 * * *        | Europe/Berlin    | 2027-10-30T12:00Z      | 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00
      * * * * *         | Europe/Berlin    | 2027-10-31T02:30+01:00 | 2027-10-31T02:31+01:00
      30 * * * *        | Europe/Berlin    | 2027-10-31T02:00+02:00 | 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00
      0 */2 * * *       | Africa/Cairo     | 2025-04-24T22:00+02:00 | 2025-04-25T02:00+03:00
      0 12 * * *        | Pacific/Apia     | 2011-12-29T13:00-10:00 | 2011-12-31T00:00+14:00 2011-12-31T12:00+14:00
      0 9 13 * fri      | UTC              | 2027-01-09T00:00Z      | 2027-01-13T09:00Z 2027-01-15T09:00Z
      0 9 */13 * Friday | UTC              | 2027-01-09T00:00Z      | 2027-05-14T09:00Z
      0 9 ? * SAT-MON/2 | UTC              | 2027-01-01T00:00Z      | 2027-01-02T09:00Z 2027-01-04T09:00Z 2027-01-09T09:00Z
      0 9 LW,1w * *     | UTC              | 2027-04-29T00:00Z      | 2027-04-30T09:00Z 2027-05-03T09:00Z 2027-05-31T09:00Z
      0 9 * 2 MON#5     | UTC              | 2072-03-01T00:00Z      | 2112-02-29T09:00Z
      @Weekly           | asia/tokyo       | 2027-01-01T00:00Z      | 2027-01-03T00:00+09:00
      """)
  void theNextTimesAreVixieCrons(String expression, String zone, String after, String expected) {
    long ms = Times.parseMs(after);
    for (String time : expected.split(" ", -1)) {
      ms = Cron.parse(expression).nextMs(ms, Zones.parse(zone).getRules());
      assertThat(Times.format(ms)).isEqualTo(Times.format(Times.parseMs(time)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      60 * * * * *          | second field
      1,,2 * * * *          | minute field
      */0 * * * *           | step must be from 1 to 60
      */90 * * * *          | step must be from 1 to 60
      0 24 * * *            | hour field
      0 0 0 * *             | day of month field
      0 0 W * *             | as in 15W
      0 0 L-31 * *          | from 0 to 30
      0 0 31 2,4 *          | never fires
      0 0 1 JANU-FOO *      | month field
      0 0 * * 8             | day of week field
      0 0 * * L             | as in FRIL
      0 0 * * MON#6         | from 1 to 5
      0 0 * *               | has 4 fields
      0 0 0 * * ? 2030      | startAt
      CRON_TZ=UTC 0 0 * * * | goes in zone
      @every 5m             | give every
      """)
  void aRefusalNamesItsCause(String expression, String cause) {
    assertThatThrownBy(() -> Cron.parse(expression))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void timesThatAllFallIntoAGapOrPastTheYear9999NeverCome() {
    ZoneRules berlin = Zones.parse("Europe/Berlin").getRules();
    assertThat(Cron.parse("* 2 * 3 SUNL").nextMs(Times.parseMs("2027-01-01T00:00Z"), berlin))
        .isEqualTo(Cron.NEVER);
    assertThat(
            Cron.parse("@yearly")
                .nextMs(Times.parseMs("9999-06-01T00:00Z"), ZoneOffset.UTC.getRules()))
        .isEqualTo(Cron.NEVER);
  }

  @Test
  void aWrongZoneGetsTheOneThatWasMeant() {
    assertThatThrownBy(() -> Zones.parse("Europe/Berln")).hasMessageEndingWith("Europe/Berlin");
    assertThatThrownBy(() -> Zones.parse("new york")).hasMessageEndingWith("America/New_York");
  }
}
