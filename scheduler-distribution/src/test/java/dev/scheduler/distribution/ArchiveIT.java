package dev.scheduler.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveIT {
  private static final String VERSION = System.getProperty("scheduler.version");

  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();
  private Path home;

  @AfterEach
  void stop() {
    for (Process process : started) {
      process.toHandle().destroy();
      process.onExit().join();
    }
  }

  @Test
  void unpackedInAPathWithSpacesItRunsATask() throws Exception {
    home = Files.createDirectory(folder.resolve("my programs"));
    String archive =
        Path.of("target", "scheduler-" + VERSION + ".tar.gz").toAbsolutePath().toString();
    run("tar", "-xzf", archive);
    String scheduler = home.resolve("scheduler-" + VERSION + "/bin/scheduler").toString();
    assertThat(run(scheduler, "--version")).isEqualTo("scheduler " + VERSION + "\n");
    assertThat(
            run(
                "bash",
                "-c",
                """
        source <("$0" completion)
        COMP_WORDS=(scheduler sub) COMP_CWORD=1 COMP_LINE='scheduler sub'
        _complete_scheduler 2>/dev/null; echo "${COMPREPLY[@]}"
        """,
                scheduler))
        .isEqualTo("submit\n");

    int port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    String url = "--url=127.0.0.1:" + port;
    assertThat(
            start(scheduler, "dev", "--port=" + port)
                .inputReader(UTF_8)
                .lines()
                .filter(line -> line.contains("is ready"))
                .findFirst())
        .isPresent();
    run(scheduler, "submit", url, "--type=shout", "--id=first", "--payload=\"hello\"");
    start(scheduler, "worker", url, "--exec=tr a-z A-Z");

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(run(scheduler, "get", url, "first")).contains("HELLO"));
  }

  private Process start(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    started.add(0, process);
    return process;
  }

  private String run(String... command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
