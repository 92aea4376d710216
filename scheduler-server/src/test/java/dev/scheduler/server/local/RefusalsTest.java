package dev.scheduler.server.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.scheduler.server.local.LocalServers.Options;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusalsTest {
  @TempDir Path data;

  @Test
  void aBusyPortIsRefusedAndTheFolderIsLeftUnlocked() throws IOException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(refusalOf(Options.in(data).withPorts(0, busy.getLocalPort())))
          .isEqualTo("port %d for Cassandra is in use; choose another port", busy.getLocalPort());
    }
    assertThatCode(() -> ServerFolder.lock(Server.KAFKA, data).close()).doesNotThrowAnyException();
  }

  @Test
  void aPortOutOfRangeIsRefused() {
    assertThat(refusalOf(Options.in(data).withPorts(70_000, 0)))
        .isEqualTo("port 70000 for Kafka is not from 0 to 65535");
  }

  @Test
  void onePortForBothServersIsRefused() {
    assertThat(refusalOf(Options.in(data).withPorts(9000, 9000)))
        .isEqualTo("Kafka and Cassandra cannot share port 9000");
  }

  @Test
  void aFolderIsLockedForEachServerSeparately() throws IOException {
    try (ServerFolder cassandra = ServerFolder.lock(Server.CASSANDRA, data)) {
      assertThat(refusalOf(Options.in(data))).contains(data + " is in use by another Cassandra");
      try (ServerFolder kafka = ServerFolder.lock(Server.KAFKA, data)) {
        assertThat(kafka.home()).isNotEqualTo(cassandra.home());
      }
    }
  }

  @Test
  void aFileInPlaceOfTheDataFolderIsRefused() throws IOException {
    Path file = Files.createFile(data.resolve("file"));
    assertThat(refusalOf(Options.in(file))).startsWith("cannot use the data folder " + file);
  }

  @Test
  void onlyCassandraIsRefusedOnANewJava() {
    assertThatThrownBy(() -> Server.CASSANDRA.requireRunsOn(25))
        .hasMessage("Cassandra cannot run on Java 25; set JAVA_HOME to a JDK 17 or 21");
    assertThatCode(() -> Server.CASSANDRA.requireRunsOn(21)).doesNotThrowAnyException();
    assertThatCode(() -> Server.KAFKA.requireRunsOn(25)).doesNotThrowAnyException();
  }

  private static String refusalOf(Options options) {
    List<String> progress = new ArrayList<>();
    LaunchException refusal =
        assertThrows(
            LaunchException.class, () -> LocalServers.start(options, progress::add).close());
    assertThat(progress).as("a refusal starts nothing").isEmpty();
    return refusal.getMessage();
  }
}
