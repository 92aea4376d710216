package dev.scheduler.kafka;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.ClientJwtValidator;

/**
 * How to reach Kafka.
 *
 * @param name the service's name, which its topics and consumer group are called after
 * @param site the rack that the consumer reads from where it can, or empty
 * @param replication the copies of a new topic, or 0 for one on each broker up to three
 * @param client settings for every Kafka client, which override ours
 */
public record KafkaSettings(
    String bootstrapServers,
    String name,
    String site,
    int replication,
    Map<String, String> client) {
  public String topic() {
    return name + "-tasks";
  }

  public String rejectedTopic() {
    return name + "-rejected";
  }

  public String outcomesTopic() {
    return name + "-outcomes";
  }

  /** An instance's id in the consumer group, in the characters that Kafka allows. */
  static String memberId(String address) {
    return UUID.nameUUIDFromBytes(address.getBytes(StandardCharsets.UTF_8)).toString();
  }

  Properties properties(String role, Map<String, Object> ours) {
    Properties properties = new Properties();
    properties.put("bootstrap.servers", bootstrapServers);
    properties.put("client.id", name + "-" + role);
    properties.put("enable.metrics.push", "false");
    properties.put("metric.reporters", "");
    if (!client.containsKey(SaslConfigs.SASL_OAUTHBEARER_JWKS_ENDPOINT_URL)) {
      // Without such keys, Kafka's default validator only delegates to this one. But the default
      // cannot be loaded without the library jose4j (KAFKA-20184).
      properties.put(
          SaslConfigs.SASL_OAUTHBEARER_JWT_VALIDATOR_CLASS, ClientJwtValidator.class.getName());
    }
    ours.forEach((key, value) -> properties.put(key, value.toString()));
    properties.putAll(client);
    return properties;
  }
}
