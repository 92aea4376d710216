package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.server.cli.ScriptedService.Run;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubmitCommandTest {
  private static final String RECORD = "{\"type\":\"t\"}\n";

  private final ScriptedService service = new ScriptedService();
  private final InputStream standardInput = System.in;
  @TempDir Path folder;

  @AfterEach
  void stop() {
    System.setIn(standardInput);
    service.close();
  }

  private String file(String content) throws IOException {
    return Files.writeString(folder.resolve("tasks.jsonl"), content).toString();
  }

  @Test
  void flagsBecomeOneRecord() throws InvalidRecordException {
    String flags =
        "submit --type greet --in 5m --tenant acme --pool p --ordering-key k --priority -3"
            + " --max-attempts 2 --backoff 2s --max-backoff 1m --timeout 9s --expire-after 1h"
            + " --revision 7 --payload {\"é\":1.50,\"x\":\"${user.home}\"}";
    Run run = service.run(flags.split(" "));

    TaskRecord record = RecordParser.parse(service.calls.get(0).body().getBytes(UTF_8));
    assertThat(run).isEqualTo(new Run(0, record.id() + "\n", ""));
    assertThat(record.payload().text()).isEqualTo("{\"é\":1.50,\"x\":\"${user.home}\"}");
    assertThat(record.retry()).isEqualTo(new RetryPolicy(2, 2_000, 60_000));
    assertThat(List.of(record.type(), record.tenant(), record.pool(), record.orderingKey()))
        .containsExactly("greet", "acme", "p", "k");
    assertThat(
            List.of(
                record.delayMs(), record.timeoutMs(), record.expireAfterMs(), record.revision()))
        .containsExactly(300_000L, 9_000L, 3_600_000L, 7L);
    assertThat(record.priority()).isEqualTo(-3);
  }

  @Test
  void wrongFlagsAreWrongUsageAndSendNothing() throws IOException {
    List<Run> runs =
        List.of(
            service.run("submit", "--type", "t", "--payload", "1,\"pool\":\"x\""),
            service.run("submit", "--type", "t", "--in", "5"),
            service.run("submit", "--in", "5m"),
            service.run("submit", "--type", "t", file(RECORD)));

    assertThat(runs).extracting(Run::status).containsOnly(2);
    assertThat(runs.get(0).err()).contains("--payload is not JSON");
    assertThat(service.calls).isEmpty();
  }

  @Test
  void anEmptyFileIsPointedOut() throws IOException {
    assertThat(service.run("submit", file("\n")))
        .isEqualTo(new Run(0, "", "The input has no records; nothing was submitted.\n"));
  }

  @Test
  void aLargeFileGoesInSeveralRequestsAndEveryIdIsPrinted() throws IOException {
    Run run = service.run("submit", file(RECORD.repeat(10_001)));

    assertThat(service.calls.stream().map(call -> call.body().lines().count()))
        .containsExactly(10_000L, 1L);
    assertThat(run.out().lines().distinct().count()).isEqualTo(10_001);
  }

  @Test
  void anInvalidRecordLateInAFileStopsAllOfIt() throws IOException {
    Run run = service.run("submit", file(RECORD.repeat(10_001) + "\n{\"typ\":\"t\"}"));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).contains("line 10003", "nothing was submitted");
    assertThat(service.calls).isEmpty();
  }

  @Test
  void g6RecordsWithNoIdAreResentWithTheSameOnes() throws IOException, InvalidRecordException {
    service.answer(503, "{}");
    String records =
        """
        [{"type":"t","payload":{"id":null}}, {"type":"é", "ID" : null}, {"id":"","type":"t"},
         {"id":7,"type":"t"}]""";
    Run run = service.run("submit", file(records));

    assertThat(service.calls).hasSize(2).containsOnly(service.calls.get(0));
    List<String> sent = service.calls.get(1).body().lines().toList();
    List<String> ids = run.out().lines().toList();
    assertThat(ids).hasSize(4).doesNotHaveDuplicates().endsWith("7");
    for (int i = 0; i < ids.size(); i++) {
      assertThat(RecordParser.parse(sent.get(i).getBytes(UTF_8)).id()).isEqualTo(ids.get(i));
    }
    assertThat(sent.get(0)).contains("\"payload\":{\"id\":null}");
  }

  @Test
  void aPipeIsSentAsItComesAndAFailureSaysHowFarItGot() throws IOException {
    CompletableFuture<Run> running;
    try (PipedOutputStream pipe = new PipedOutputStream()) {
      System.setIn(new PipedInputStream(pipe));
      pipe.write("{\"id\":\"a\",\"type\":\"t\"}\n".getBytes(UTF_8));
      running = CompletableFuture.supplyAsync(() -> service.run("submit", "-", "--json"));
      await().until(() -> service.calls.size() == 1);
      pipe.write("{}".getBytes(UTF_8));
    }

    Run run = running.join();
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).isEqualTo("{\"ids\":[\"a\"]}\n");
    assertThat(run.err()).contains("line 2", "submitted the first 1 record");
  }

  @Test
  void anUnreachableServiceOrAMissingFileGetsOneLine() {
    Run missing = service.run("submit", folder.resolve("absent").toString());
    service.close();
    Run unreachable = service.run("submit", "--type", "t");

    assertThat(missing.err()).hasLineCount(1).contains("cannot read", "absent");
    assertThat(unreachable.status()).isEqualTo(1);
    assertThat(unreachable.err())
        .hasLineCount(1)
        .contains("cannot reach " + service.url(), "nothing was submitted");
  }
}
