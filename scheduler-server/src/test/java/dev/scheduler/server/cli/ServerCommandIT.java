package dev.scheduler.server.cli;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.local.SharedServers;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/scheduler server} as a process, on a host that is not on UTC. */
class ServerCommandIT {
  @TempDir Path folder;
  private Process server;
  private String url;

  @AfterEach
  void stop() {
    server.destroy();
    server.onExit().join();
  }

  @Test
  void afterKillMinusNineARestartHasLostNothingG1G4G7() throws Exception {
    start("Pacific/Kiritimati");
    Http http = new Http(() -> url);
    PlainWorker worker = PlainWorker.inNewPool(http);
    String far = worker.submit("'runAt':'2100-01-01T01:00:00+01:00'");
    String cancelled = worker.submit();
    http.delete("/v1/tasks/" + cancelled).expect(200);
    String done = worker.submit();
    assertThat(worker.runNext()).isEqualTo(done);
    String held = worker.submit();
    JsonNode attempt = worker.take();
    List<String> acknowledged =
        http.submit(
            Stream.generate(() -> worker.record(unique("task"))).limit(20).collect(joining()));

    server.destroyForcibly().waitFor();
    start("America/St_Johns");

    worker.finish(attempt, "succeeded");
    assertThat(worker.runNext(20)).containsExactlyInAnyOrderElementsOf(acknowledged);
    worker.findsNothing();
    assertThat(http.events(done)).containsExactly("scheduled", "started", "succeeded");
    assertThat(http.events(held)).containsExactly("scheduled", "started", "succeeded");
    assertThat(http.state(cancelled)).isEqualTo("cancelled");
    assertThat(http.task(far).path("runAt").asText()).isEqualTo("2100-01-01T00:00:00.000Z");
    assertThat(Instant.parse(http.task(done).path("endedAt").asText()))
        .isBetween(Instant.now().minus(Duration.ofHours(1)), Instant.now());
  }

  private void start(String zone) throws IOException {
    Path out = Files.createTempFile(folder, "server", ".out");
    ProcessBuilder builder =
        new ProcessBuilder(
                System.getProperty("scheduler.command"),
                "server",
                "--port=0",
                "--partitions=" + TestService.PARTITIONS,
                "--kafka=" + Ports.HOST + ":" + SharedServers.get().kafkaPort(),
                "--cassandra=" + Ports.HOST + ":" + SharedServers.get().cassandraPort())
            .redirectOutput(out.toFile())
            .redirectErrorStream(true);
    builder.environment().put("TZ", zone);
    builder.environment().put("SCHEDULER_NAME", TestService.SPARE);
    builder.environment().put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
    server = builder.start();
    eventually()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !server.isAlive() || Files.readString(out).matches("(?s).*ready: \\S+\n.*"));
    assertThat(out).content().contains("ready: http://");
    url = Files.readString(out).replaceAll("(?s).*ready: (\\S+).*", "$1");
  }
}
