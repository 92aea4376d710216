package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Run;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GetCommandTest {
  private static final String TASK =
      """
      {"id":"a/b","state":"dead","orderingKey":null,"attempts":2,"payload":{"n":1.50},\
      "error":"\\u001b[2Jgone\\nnext",\
      "history":[{"at":"then","event":"failed","attempt":2,"worker":"w","detail":"\\u202ex"}]}""";

  private final ScriptedService service = new ScriptedService();

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void aTaskIsShownWithItsControlCharactersSpelledOut() {
    service.answer(200, TASK);
    Run run = service.run("get", "a/b", "--tenant", "acme", "--ordering-key", "", "--stale");

    assertThat(service.calls.get(0).route())
        .isEqualTo("GET /v1/tasks/a%2Fb?tenant=acme&orderingKey=&stale=true");
    assertThat(run.out())
        .isEqualTo(
            """
            id        a/b
            state     dead
            attempts  2
            payload   {"n":1.50}
            error     \\u001b[2Jgone\\nnext

            AT    EVENT   ATTEMPT  WORKER  DETAIL
            then  failed  2        w       \\u202ex
            """);
  }

  @Test
  void jsonIsTheReplyAsItCame() {
    service.answer(200, TASK);

    assertThat(service.run("get", "a", "--json")).isEqualTo(new Run(0, TASK + "\n", ""));
  }

  @Test
  void aLongPayloadIsCutInTheTable() {
    service.answer(200, "{\"payload\":\"" + "x".repeat(900_000) + "\",\"state\":\"ready\"}");

    assertThat(service.run("get", "a").out()).hasSizeLessThan(2_000).contains("ready", "x...");
  }

  @Test
  void anAmbiguousIdNamesTheFlagsThatPickOne() {
    service.answer(
        409,
        """
        {"detail":"2 tasks match","candidates":[{"id":"a","tenant":"t","orderingKey":null},
         {"id":"a","tenant":"t","orderingKey":"it's"}]}""");
    Run run = service.run("get", "a");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err())
        .contains("2 tasks match", "--ordering-key '' or", "--ordering-key 'it'\\''s'");
  }

  @Test
  void aRefusalOrAStrangersReplyGetsOneLine() {
    service.answer(401, "{\"detail\":\"no token\"}");
    service.answer(200, "<html>");

    assertThat(service.run("get", "a").err()).hasLineCount(1).contains("SCHEDULER_TOKEN");
    assertThat(service.run("get", "a").err()).hasLineCount(1).contains("check the URL");
  }
}
