package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Call;
import dev.scheduler.server.cli.ScriptedService.Run;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListCommandTest {
  private final ScriptedService service = new ScriptedService();

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void shortAndEmptyPagesAreFollowedUpToTheLimit() {
    service.answer(200, "{\"tasks\":[{\"id\":\"a\"}],\"cursor\":\"c+1\"}");
    service.answer(200, "{\"tasks\":[],\"cursor\":\"c2\"}");
    service.answer(200, "{\"tasks\":[{\"id\":\"b\"}],\"cursor\":\"c3\"}");
    Run run = service.run("list", "--state", "Dead, expired", "--limit", "2", "--json");

    assertThat(service.calls)
        .extracting(Call::route)
        .containsExactly(
            "GET /v1/tasks?state=dead%2Cexpired&limit=2",
            "GET /v1/tasks?state=dead%2Cexpired&limit=1&cursor=c%2B1",
            "GET /v1/tasks?state=dead%2Cexpired&limit=1&cursor=c2");
    assertThat(run.out())
        .isEqualToIgnoringWhitespace(
            "{\"tasks\":[{\"id\":\"a\"},{\"id\":\"b\"}],\"cursor\":\"c3\"}");
  }

  @Test
  void aTableHasOneLineForEachTask() {
    service.answer(200, "{\"tasks\":[{\"id\":\"a\",\"error\":\"x\\ny\"}],\"cursor\":null}");

    assertThat(service.run("list").out()).hasLineCount(2).startsWith("ID").endsWith("x\\ny\n");
  }

  @Test
  void aListThatTrailsSaysSo() {
    service.answer(200, "{\"tasks\":[],\"cursor\":null,\"stale\":true}");

    assertThat(service.run("list").err()).contains("behind Kafka");
  }

  @Test
  void anEmptyListIsNoFailure() {
    service.answer(200, "{\"tasks\":[],\"cursor\":null}");
    service.answer(200, "{\"tasks\":[],\"cursor\":null}");

    assertThat(service.run("list")).isEqualTo(new Run(0, "", "No tasks match.\n"));
    assertThat(service.run("list", "--json").out()).isEqualTo("{\"tasks\":[],\"cursor\":null}\n");
  }
}
