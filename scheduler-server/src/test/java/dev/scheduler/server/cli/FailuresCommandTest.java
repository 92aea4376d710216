package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Run;
import org.junit.jupiter.api.Test;

class FailuresCommandTest {
  @Test
  void itAsksForOnePoolAndType() {
    try (ScriptedService service = new ScriptedService()) {
      service.answer(200, "{\"failures\":[]}");

      assertThat(service.run("failures", "--pool", "pdf", "--type", "a&b"))
          .isEqualTo(new Run(0, "", "No attempt has failed in that time.\n"));
      assertThat(service.calls.get(0).route()).contains("pool=pdf", "type=a%26b");
    }
  }
}
