package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.scheduler.server.cli.ScriptedService.Answer;
import dev.scheduler.server.cli.ScriptedService.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkerCommandTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final ScriptedService service = new ScriptedService();
  @TempDir Path folder;
  private Process worker;

  @AfterEach
  void stop() {
    if (worker != null) {
      worker.descendants().forEach(ProcessHandle::destroyForcibly);
      worker.destroyForcibly();
    }
    service.close();
  }

  private void start(String command) throws IOException {
    start(service.url(), "--exec", command);
  }

  /** The only name that the worker can resolve is {@code my_app}, which is loopback. */
  private void start(String url, String first, String second) throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 my_app\n");
    worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + hosts,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "worker",
                "--url",
                url,
                first,
                second)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  private List<String> bodies(String part) {
    return service.calls.stream().map(Call::body).filter(body -> body.contains(part)).toList();
  }

  @Test
  void afterSigtermALongJobIsPolledForUntilItIsReported() throws Exception {
    service.answer(
        200,
        """
        {"tasks":[{"token":"k","id":"a","type":"t","payload":[1],\
        "runAt":"2030-01-01T00:00:00.000Z","deadline":"2030-01-01T01:00:00.000Z"}]}""");
    String accepted = "{\"results\":[{\"token\":\"k\",\"status\":\"accepted\"}]}";
    service.otherwise = call -> new Answer(200, call.route().endsWith("results") ? accepted : "{}");
    start("mkfifo gate; cat gate -");
    await().atMost(PATIENCE).until(() -> Files.exists(folder.resolve("gate")));

    worker.destroy();
    await().atMost(PATIENCE).until(() -> bodies("\"slots\":0").size() >= 3);
    assertThat(bodies("\"slots\":0")).allMatch(poll -> poll.contains("\"running\":[\"k\"]"));
    Files.writeString(folder.resolve("gate"), "");

    assertThat(worker.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(worker.exitValue()).isZero();
    assertThat(bodies("outcome"))
        .containsExactly(
            "{\"results\":[{\"token\":\"k\",\"outcome\":\"succeeded\",\"result\":[1]}]}");
    assertThat(bodies("\"leaving\":true")).hasSize(1);
    assertThat(folder.resolve("log")).content().contains("succeeded attempt 1 of t task default/a");
  }

  @Test
  void aRefusedWorkerExitsWithTheCause() throws Exception {
    service.answer(403, "{\"detail\":\"not your pool\"}");
    start("true");

    assertThat(worker.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(worker.exitValue()).isEqualTo(1);
    assertThat(folder.resolve("log")).content().contains("not your pool; check SCHEDULER_TOKEN");
  }

  @Test
  void theServicesUrlMayHaveAnUnderscoreAndCredentials() throws Exception {
    service.answer(200, "{\"retire\":true}");
    start(service.url().replace("127.0.0.1", "app:secret@my_app"), "--exec", "true");

    assertThat(worker.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(folder.resolve("log"))
        .content()
        .contains("serves the pool")
        .doesNotContain("secret");
  }

  @Test
  void aWorkerNeedsExactlyOneUsableHandler() {
    assertThat(service.run("worker").status()).isEqualTo(2);
    assertThat(service.run("worker", "--exec", " ").status()).isEqualTo(2);
    assertThat(service.run("worker", "--exec", "true", "--slots", "0").status()).isEqualTo(2);
    assertThat(service.run("worker", "--exec", "true", "--forward-to", service.url()).status())
        .isEqualTo(2);
    assertThat(service.run("worker", "--exec", "true", "--max-retry-after", "1m").status())
        .isEqualTo(2);
    assertThat(
            service
                .run("worker", "--forward-to", service.url(), "--max-retry-after", "soon")
                .status())
        .isEqualTo(2);
    assertThat(service.calls).isEmpty();
  }
}
