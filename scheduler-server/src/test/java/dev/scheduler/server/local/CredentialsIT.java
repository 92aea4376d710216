package dev.scheduler.server.local;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.instance.StartException;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broker that asks for SASL and a Cassandra node that asks for a password. */
class CredentialsIT {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"scheduler\" password=\"%s\"";

  private static LocalServers servers;

  @BeforeAll
  static void startServers(@TempDir Path data) {
    String kafka =
        """
        listener.security.protocol.map=PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
        inter.broker.listener.name=PLAINTEXT
        sasl.enabled.mechanisms=PLAIN
        sasl.mechanism.inter.broker.protocol=PLAIN
        listener.name.plaintext.plain.sasl.jaas.config=%s user_scheduler="for-kafka";
        """
            .formatted(LOGIN.formatted("for-kafka"));
    servers =
        LocalServers.start(
            LocalServers.Options.in(data)
                .withLines(
                    Map.of(
                        "kafka.properties", kafka,
                        "cassandra.yaml", "authenticator: PasswordAuthenticator\n",
                        "cassandra.options", "-Dcassandra.superuser_setup_delay_ms=0\n")),
            line -> {});
    // Cassandra may make its first role only after it has opened its port.
    eventually()
        .until(
            () ->
                Files.readString(data.resolve("cassandra/logs/server.log"))
                    .contains("Created default superuser"));
  }

  @AfterAll
  static void stop() {
    Stream.of(Server.values()).forEach(servers::kill);
  }

  @Test
  void aTaskRunsWithTheRightCredentials() {
    try (TestService service = start("for-kafka", "cassandra")) {
      PlainWorker worker = PlainWorker.inNewPool(service.http());
      String id = worker.submit();

      assertThat(worker.runNext()).isEqualTo(id);
      service.http().patch("/v1/pools/" + worker.pool(), "{'paused':true}").expect(200);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mistaken,cassandra,Kafka",
    "for-kafka,mistaken,Cassandra",
    "x\" mistaken \",cassandra,sasl.jaas.config"
  })
  void aWrongPasswordEndsTheStartAndIsNotShown(String kafka, String cassandra, String named) {
    assertThatThrownBy(() -> start(kafka, cassandra).close())
        .isInstanceOf(StartException.class)
        .hasMessageContaining(named)
        .hasMessageNotContaining("mistaken");
  }

  private static TestService start(String kafkaPassword, String cassandraPassword) {
    return TestService.start(
        "guarded",
        Map.of(
            "kafka",
            Ports.HOST + ":" + servers.kafkaPort(),
            "cassandra",
            Ports.HOST + ":" + servers.cassandraPort(),
            "kafka-client.security.protocol",
            "SASL_PLAINTEXT",
            "kafka-client.sasl.mechanism",
            "PLAIN",
            "kafka-client.sasl.jaas.config",
            LOGIN.formatted(kafkaPassword) + ";",
            "cassandra-driver.advanced.auth-provider",
            Map.of(
                "class",
                "PlainTextAuthProvider",
                "username",
                "cassandra",
                "password",
                cassandraPassword)));
  }
}
