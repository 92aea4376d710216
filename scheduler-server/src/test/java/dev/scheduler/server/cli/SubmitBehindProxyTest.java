package dev.scheduler.server.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Answer;
import dev.scheduler.server.cli.ScriptedService.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubmitBehindProxyTest {
  @Test
  void aFileIsSentInSmallerPartsUpToARecordThatCannotPass(@TempDir Path folder) throws IOException {
    List<String> ids = IntStream.range(0, 50).mapToObj(n -> "id-" + n).toList();
    String small =
        ids.stream().map("{\"type\":\"t\",\"id\":\"%s\"}\n"::formatted).collect(joining());
    String large = "{\"type\":\"t\",\"payload\":\"" + "x".repeat(600) + "\"}";
    Path file = Files.writeString(folder.resolve("tasks.jsonl"), small + large);
    try (ScriptedService proxy = new ScriptedService()) {
      proxy.otherwise =
          call -> call.body().length() > 500 ? new Answer(413, "<html>") : new Answer(202, "{}");
      Run run = proxy.run("submit", file.toString());

      assertThat(run.status()).isEqualTo(1);
      assertThat(run.out().lines()).isEqualTo(ids);
      assertThat(run.err()).contains("a proxy refuses", "submitted the first 50 records");
    }
  }

  @Test
  void aRecordThatKafkaRefusesLeavesTheOthersInDoubtAndNoneIsSentAgain(@TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("tasks.jsonl"), "{\"type\":\"t\"}\n".repeat(4));
    try (ScriptedService service = new ScriptedService()) {
      service.otherwise = call -> new Answer(413, "{\"detail\":\"record 3 is too large\"}");

      Run run = service.run("submit", file.toString());

      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("record 3", "4 records may or may not have arrived");
    }
  }
}
