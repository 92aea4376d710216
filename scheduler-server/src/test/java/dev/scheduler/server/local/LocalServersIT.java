package dev.scheduler.server.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.scheduler.server.local.LocalServers.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalServersIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @TempDir Path data;
  private final List<Process> launchers = new ArrayList<>();

  @AfterEach
  void stopLaunchers() {
    for (Process launcher : launchers) {
      launcher.toHandle().destroy();
      launcher.onExit().join();
    }
  }

  @Test
  void bothServersAnswerOnceStarted() {
    LocalServers servers = SharedServers.get();
    assertThat(Server.KAFKA.answersOn(Ports.HOST, servers.kafkaPort())).isTrue();
    assertThat(Server.CASSANDRA.answersOn(Ports.HOST, servers.cassandraPort())).isTrue();
  }

  @Test
  void aServerThatDiesWhileStartingIsExplainedAndTheOtherIsStopped() throws IOException {
    Path storage = Files.createDirectories(data.resolve("kafka/data"));
    Files.writeString(storage.resolve("meta.properties"), "version=99");

    assertThatThrownBy(() -> LocalServers.start(Options.in(data), line -> {}).close())
        .isInstanceOf(LaunchException.class)
        .hasMessageStartingWith("Kafka ended with status 1 while starting")
        .hasMessageContainingAll("meta.properties", "server.log")
        .hasMessageNotContaining("\n");
    assertThat(data.resolve("cassandra.pid")).doesNotExist();
  }

  @Test
  void sigtermDuringTheStartLeavesNoProcess() throws Exception {
    Process launcher = infra("--kafka-port=0", "--cassandra-port=0");
    List<ProcessHandle> children = List.of(child("kafka"), child("cassandra"));

    launcher.toHandle().destroy();

    assertThat(launcher.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(children).noneMatch(ProcessHandle::isAlive);
    assertThat(data.resolve("kafka.pid")).doesNotExist();
  }

  @Test
  void aServerIgnoresCtrlCButEndsWhenItsLauncherIsKilled() throws Exception {
    int port = Ports.pickFree(1).get(0);
    Process launcher = infra("--only", "kafka", "--kafka-port", Integer.toString(port));
    ProcessHandle kafka = child("kafka");
    await().atMost(PATIENCE).until(() -> Files.exists(data.resolve("kafka/logs/server.log")));

    Process interrupt = new ProcessBuilder("sh", "-c", "kill -INT " + kafka.pid()).start();
    assertThat(interrupt.waitFor()).isZero();

    assertThat(launcher.inputReader(UTF_8).readLine())
        .isEqualTo("ready: Kafka on 127.0.0.1:" + port);
    assertThatThrownBy(() -> LocalServers.start(Options.in(data), line -> {}).close())
        .hasMessageContaining("is in use by another Kafka");

    launcher.destroyForcibly();
    await().atMost(PATIENCE).until(() -> !Server.KAFKA.answersOn(Ports.HOST, port));
  }

  private Process infra(String... flags) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(System.getProperty("scheduler.command"), "infra", "--data", data.toString()));
    command.addAll(List.of(flags));
    Process launcher = new ProcessBuilder(command).start();
    launchers.add(launcher);
    return launcher;
  }

  private ProcessHandle child(String server) throws IOException {
    Path pidFile = data.resolve(server + ".pid");
    await().atMost(PATIENCE).until(() -> pidFile.toFile().length() > 0);
    return ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip())).orElseThrow();
  }
}
