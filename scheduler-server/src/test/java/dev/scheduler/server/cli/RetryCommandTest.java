package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Answer;
import dev.scheduler.server.cli.ScriptedService.Call;
import dev.scheduler.server.cli.ScriptedService.Run;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bulk retry with no state must not make future tasks due unless someone has agreed to it. */
class RetryCommandTest {
  private static final String WARNING =
      "With no --state, this makes 10,002 future tasks due now.\n";

  private final ScriptedService service = new ScriptedService();

  RetryCommandTest() {
    service.otherwise = call -> new Answer(200, "{\"count\":7,\"cursor\":null}");
  }

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void aScriptIsToldHowManyAndChangesNothing() {
    futureTasksMatch();
    Run run = service.run("retry", "--pool", "p");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).startsWith(WARNING).contains("nothing was retried", "--yes");
    assertThat(service.calls.get(0).body()).contains("{\"pool\":\"p\",\"state\":\"scheduled\"}");
    assertThat(changes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "n\n", "yesterday\n"})
  void anyAnswerButYesChangesNothing(String typed) {
    futureTasksMatch();
    Run run = service.runTyping(typed, "retry", "--pool", "p");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).startsWith(WARNING + "Go on? [y/N] ");
    assertThat(changes()).isEmpty();
  }

  @Test
  void aPersonAgreesToNoMoreFutureTasksThanWereCounted() {
    futureTasksMatch();
    service.answer(200, "{\"count\":3,\"cursor\":null}");
    service.answer(200, "{\"count\":10000,\"cursor\":\"c\"}");
    service.answer(200, "{\"count\":2,\"cursor\":\"more\"}");

    assertThat(service.runTyping("Y\n", "retry", "--pool", "p").out())
        .isEqualTo("10,005 tasks retried\n");
    assertThat(changes())
        .satisfiesExactly(
            body -> assertThat(body).contains("ready,retrying,dead").doesNotContain("limit"),
            body -> assertThat(body).contains("\"scheduled\"", "\"limit\":10002"),
            body -> assertThat(body).contains("\"scheduled\"", "\"limit\":2,"));
  }

  @Test
  void theFlagAgreesToAllThatMatch() {
    futureTasksMatch();
    assertThat(service.run("retry", "--pool", "p", "--yes"))
        .isEqualTo(new Run(0, "7 tasks retried\n", WARNING));

    assertThat(changes()).hasSize(1).allMatch(body -> body.contains("{\"pool\":\"p\"}"));
  }

  @Test
  void aDryRunWarnsAndKeepsItsOutput() {
    futureTasksMatch();
    assertThat(service.run("retry", "--pool", "p", "--dry-run", "--json"))
        .isEqualTo(new Run(0, "{\"count\":7,\"dryRun\":true}\n", WARNING));
    assertThat(changes()).isEmpty();
  }

  @Test
  void withNoFutureTaskItGoesAheadAndSparesOneThatArrivesMeanwhile() {
    service.answer(200, "{\"count\":0,\"cursor\":null}");

    assertThat(service.run("retry", "--pool", "p")).isEqualTo(new Run(0, "7 tasks retried\n", ""));
    assertThat(changes())
        .singleElement()
        .asString()
        .contains("\"state\":\"ready,retrying,dead,cancelled,expired\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--state=scheduled", "--late-by=5m"})
  void aFilterThatDecidesTheStatesIsNotQuestioned(String flag) {
    assertThat(service.run("retry", flag)).isEqualTo(new Run(0, "7 tasks retried\n", ""));
    assertThat(service.calls).hasSize(1);
  }

  private void futureTasksMatch() {
    service.answer(200, "{\"count\":10000,\"cursor\":\"c\"}");
    service.answer(200, "{\"count\":2,\"cursor\":null}");
  }

  private List<String> changes() {
    return service.calls.stream()
        .map(Call::body)
        .filter(body -> body.contains("\"dryRun\":false"))
        .toList();
  }
}
