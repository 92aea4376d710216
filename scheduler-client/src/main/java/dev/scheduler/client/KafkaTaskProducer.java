package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes tasks straight to Kafka, which is the fastest way in and works while no instance is up.
 * Safe for many threads. It alone in the SDK needs {@code org.apache.kafka:kafka-clients}.
 */
public final class KafkaTaskProducer implements AutoCloseable {
  private final Producer<byte[], byte[]> kafka;
  private final String topic;
  private final @Nullable Prompter prompter;

  KafkaTaskProducer(Producer<byte[], byte[]> kafka, String topic, boolean prompt) {
    this.kafka = kafka;
    prompter = prompt ? new Prompter(kafka::flush) : null;
    this.topic = topic;
  }

  /** Begins a producer for these brokers, such as {@code kafka-1:9092,kafka-2:9092}. */
  public static Builder builder(String bootstrapServers) {
    return new Builder(bootstrapServers);
  }

  /**
   * Sends a task. It blocks only as Kafka's producer does, while that has no metadata or no buffer.
   *
   * @return the task's id once Kafka has it. Dependent actions run on Kafka's network thread, so
   *     keep them short.
   */
  public CompletableFuture<String> send(Task task) {
    // With this key, Kafka's default partitioner picks the task's home partition.
    byte[] key = task.orderingKey().orElse(task.id()).getBytes(UTF_8);
    CompletableFuture<String> id = new CompletableFuture<>();
    var unused =
        kafka.send(
            new ProducerRecord<>(topic, key, task.bytes()),
            (metadata, failure) -> {
              if (failure == null) {
                id.complete(task.id());
              } else {
                id.completeExceptionally(failure);
              }
            });
    if (prompter != null && task.dueNow()) {
      prompter.prompt();
    }
    return id;
  }

  /** Waits until every task sent so far is acknowledged or has failed. */
  public void flush() {
    kafka.flush();
  }

  /** Flushes, and then disconnects. */
  @Override
  public void close() {
    if (prompter != null) {
      prompter.close();
    }
    kafka.close();
  }

  /** Sets up a producer. */
  public static final class Builder {
    private final Map<String, Object> settings = new HashMap<>();
    private String name = "scheduler";

    private Builder(String bootstrapServers) {
      settings.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
      settings.put(ProducerConfig.ACKS_CONFIG, "all");

      settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 64 * 1024);
      settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    }

    /** The service's {@code --name}, by default {@code scheduler}. It decides the topic. */
    public Builder name(String name) {
      this.name = name;
      return this;
    }

    /** Passes a setting to Kafka's producer, such as credentials or {@code linger.ms}. */
    public Builder setting(String key, Object value) {
      settings.put(key, value);
      return this;
    }

    /** Passes several settings to Kafka's producer. */
    public Builder settings(Map<String, ?> more) {
      settings.putAll(more);
      return this;
    }

    /** Makes the producer. */
    public KafkaTaskProducer build() {
      if ("OAUTHBEARER".equals(settings.get("sasl.mechanism"))
          && !settings.containsKey("sasl.oauthbearer.jwks.endpoint.url")) {
        // Kafka's default cannot be loaded without jose4j (KAFKA-20184), and would only delegate to
        // this one.
        settings.putIfAbsent(
            "sasl.oauthbearer.jwt.validator.class",
            "org.apache.kafka.common.security.oauthbearer.ClientJwtValidator");
      }
      Map<String, Object> all = new HashMap<>(settings);
      // A request costs both sides far more than a record does. A linger that the caller has set
      // holds for every task.
      boolean prompt = all.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 10) == null;
      return new KafkaTaskProducer(
          new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()),
          name + "-tasks",
          prompt);
    }
  }
}
