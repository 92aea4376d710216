package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.rig.TestService;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Waiting cannot mend a wrong setting of Kafka's client or Cassandra's driver. */
class ClientSettingsIT {
  @ParameterizedTest
  @CsvSource({
    "kafka-client.request.timeout.ms, request.timeout.ms",
    "kafka-client.max.poll.records, max.poll.records",
    "cassandra-driver.basic.request.timeout, request.timeout",
    "cassandra-driver.advanced.auth-provider.class, auth-provider.class"
  })
  void aWrongValueEndsTheStartAndIsNamed(String setting, String named) {
    assertThatThrownBy(
            () -> TestService.start(TestService.SPARE, Map.of(setting, "plenty")).close())
        .isInstanceOf(StartException.class)
        .hasMessageContaining(named);
  }
}
