package dev.scheduler.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.bench.workload.Method;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --only endToEnd,fast | 'fast'
      --quick --only backlog | not both
      --seconds 0 | --seconds must be at least 1
      --sizes 10,0 | --sizes must be at least 1
      --peers some | db-scheduler
      --json no/such/folder.json | --json cannot write
      """)
  void wrongUsageIsRefusedBeforeAnythingStarts(String arguments, String cause) {
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine().setErr(new PrintWriter(err, true)).execute(arguments.split(" ", -1));
    assertThat(status).isEqualTo(2);
    assertThat(err.toString()).contains(cause);
  }

  @Test
  void aShorterOrSmallerRunIsOutsideTheMethodAndALongerOneIsNot() {
    assertThat(new Method(60, 90, 1_000_000, 10_000_000, 0).departures()).isEmpty();
    assertThat(new Method(29, 60, 1_000_000, 5, 0).departures())
        .containsExactly("--seconds 29", "--stored 5");
  }
}
