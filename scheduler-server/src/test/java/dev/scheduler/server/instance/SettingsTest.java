package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @TempDir Path folder;

  @Test
  void theDefaultsAreTheDocumentedOnes() {
    Settings settings = Settings.load(Map.of(), Map.of(), null);

    assertThat(settings.kafka().topic()).isEqualTo("scheduler-tasks");
    assertThat(settings.http().port()).isEqualTo(8080);
    assertThat(settings.partitions()).isNull();
    assertThat(settings.keepFinishedMs()).isEqualTo(Duration.ofDays(7).toMillis());
    assertThat(settings.keepDeadMs()).isEqualTo(Duration.ofDays(30).toMillis());
  }

  @Test
  void aFlagWinsOverAVariableAndAVariableOverTheFile() throws IOException {
    Settings settings =
        Settings.load(
            Map.of("port", 1),
            Map.of("SCHEDULER_PORT", "2", "SCHEDULER_CLUSTER_PORT", "20", "SCHEDULER_NAME", ""),
            file("scheduler { port = 3, cluster-port = 30, name = billing }"));

    assertThat(settings.http().port()).isEqualTo(1);
    assertThat(settings.endpoint().port()).isEqualTo(20);
    assertThat(settings.name()).isEqualTo("billing");
  }

  @Test
  void aFileSavedOnWindowsIsReadLikeAnyOther() throws IOException {
    Path file = file("\uFEFFscheduler {\r\n  port = 3\r\n  keep-dead = 5 minutes\r\n}\r\n");

    Settings settings = Settings.load(Map.of(), Map.of(), file);

    assertThat(settings.http().port()).isEqualTo(3);
    assertThat(settings.keepDeadMs()).isEqualTo(300_000);
  }

  @Test
  void addressesMayBeSeveralAndMayLackTheirPort() {
    Settings settings =
        Settings.load(Map.of("kafka", "a, b:1,[::1]", "cassandra", "c"), Map.of(), null);

    assertThat(settings.kafka().bootstrapServers()).isEqualTo("a:9092,b:1,[::1]:9092");
    assertThat(settings.cassandra().contactPoints())
        .containsExactly(InetSocketAddress.createUnresolved("c", 9042));
  }

  @Test
  void kafkasOwnSettingsPassThroughAsKafkaReadsThem() throws IOException {
    Path file =
        file(
            """
            scheduler.kafka-client {
              linger.ms = 5
              "security.protocol" = SSL
              ssl.enabled.protocols = [TLSv1.2, TLSv1.3]
            }""");

    assertThat(Settings.load(Map.of(), Map.of(), file).kafka().client())
        .isEqualTo(
            Map.of(
                "linger.ms", "5",
                "security.protocol", "SSL",
                "ssl.enabled.protocols", "TLSv1.2,TLSv1.3"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scheduler.partitons = 4         | scheduler.partitons; the nearest is partitions
          port = 9000                     | write it as scheduler.port
          schedular.port = 9000           | has nothing under scheduler
          scheduler.port = 70000          | port is 70000
          scheduler.port = eighty         | port has type STRING
          scheduler.partitions = 0        | partitions is 0
          scheduler.host = "0.0.0.0"      | give --insecure
          scheduler.advertised-host="a:1" | advertised-host must be
          scheduler.topic-replication = 0 | topic-replication is 0
          scheduler.name = "my service"   | must be a letter
          scheduler.kafka = "tcp://a:1"   | kafka must be HOST:PORT
          scheduler.keep-finished = 7     | keep-finished:
          scheduler.keep-dead = 0         | keep-dead must be above 0
          scheduler.memory = 1KiB         | memory must be from
          scheduler {                     | scheduler.conf
          """)
  void aWrongSettingIsRefusedByName(String line, String cause) throws IOException {
    Path file = file(line);

    assertThatThrownBy(() -> Settings.load(Map.of(), Map.of(), file))
        .isInstanceOf(StartException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> Settings.load(Map.of(), Map.of(), folder.resolve("absent.conf")))
        .isInstanceOf(StartException.class)
        .hasMessageContaining("absent.conf");
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("scheduler.conf"), text);
  }
}
