package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.local.Ports;
import dev.scheduler.server.local.SharedServers;
import dev.scheduler.server.rig.SchedulerProcess;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/scheduler on the JDKs that bin/test names in JDK_21 and JDK_25. */
@Tag("sdks")
class NewerJavaIT {
  /** How the JVM's own warnings look, and not those of the log. */
  private static final String JVM_WARNING = "WARNING|VM warning|\\[warning";

  @TempDir Path folder;

  @Test
  void on21DevRunsATask() throws IOException {
    Files.writeString(folder.resolve("small.conf"), "scheduler.partitions = 2");
    try (SchedulerProcess dev = start(21, "dev", "--port=0", "--config=small.conf")) {
      runATask(21, dev);
    }
  }

  @Test
  void on25AnInstanceRunsATask() throws IOException {
    try (SchedulerProcess server =
        start(
            25,
            "server",
            "--name=" + TestService.SPARE,
            "--port=0",
            "--partitions=" + TestService.PARTITIONS,
            "--kafka=" + Ports.HOST + ":" + SharedServers.get().kafkaPort(),
            "--cassandra=" + Ports.HOST + ":" + SharedServers.get().cassandraPort())) {
      runATask(25, server);
    }
  }

  @Test
  void on25DevSaysWhichJavaCassandraNeeds() throws IOException {
    assertThat(run(25, 1, "dev", "--port=0"))
        .isEqualTo("scheduler: Cassandra cannot run on Java 25; set JAVA_HOME to a JDK 17 or 21\n");
  }

  private void runATask(int java, SchedulerProcess instance) throws IOException {
    String url = "--url=" + instance.awaitUrl();
    String id = TestService.unique("task");
    String pool = "--pool=" + TestService.unique("pool");
    try (SchedulerProcess worker = start(java, "worker", url, pool, "--exec=tr a-z A-Z")) {
      assertThat(run(java, 0, "submit", url, pool, "--type=t", "--id=" + id, "--payload=\"hello\""))
          .isEqualTo(id + "\n");
      assertThat(run(java, 0, "wait", url, id)).isEqualTo("\"HELLO\"\n");
      assertThat(worker.output()).doesNotContainPattern(JVM_WARNING);
    }
    assertThat(instance.output()).doesNotContainPattern(JVM_WARNING);
  }

  private String run(int java, int status, String... arguments) throws IOException {
    try (SchedulerProcess command = start(java, arguments)) {
      return command.awaitExit(status);
    }
  }

  private SchedulerProcess start(int java, String... arguments) throws IOException {
    String home = System.getenv("JDK_" + java);
    assertThat(home).as("the variable JDK_%d, which bin/test sets", java).isNotNull();
    assertThat(Path.of(home, "release")).content().contains("JAVA_VERSION=\"" + java);
    return SchedulerProcess.start(folder, Map.of("JAVA_HOME", home), arguments);
  }
}
