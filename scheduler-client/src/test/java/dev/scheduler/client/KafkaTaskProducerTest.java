package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class KafkaTaskProducerTest {
  private final MockProducer<byte[], byte[]> kafka =
      new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer());
  private final KafkaTaskProducer producer = new KafkaTaskProducer(kafka, "jobs-tasks", false);

  @Test
  void theKeyIsTheOrderingKeyOrElseTheIdAndTheFutureFollowsKafka() {
    CompletableFuture<String> first = producer.send(Task.builder("t").id("a").build());
    CompletableFuture<String> second = producer.send(Task.builder("t").orderingKey("é").build());

    assertThat(kafka.history().stream().map(record -> new String(record.key(), UTF_8)))
        .containsExactly("a", "é");
    assertThat(first).isNotDone();
    kafka.completeNext();
    kafka.errorNext(new TimeoutException("no broker"));
    assertThat(first).isCompletedWithValue("a");
    assertThat(second).isCompletedExceptionally();
  }

  @Test
  void aTaskThatIsDueNowDoesNotLinger() {
    try (KafkaTaskProducer prompt = new KafkaTaskProducer(kafka, "jobs-tasks", true)) {
      CompletableFuture<String> later =
          prompt.send(Task.builder("t").id("a").delay(Duration.ofHours(1)).build());
      assertThat(later).isNotDone();

      // Only a flush makes this mock answer.
      assertThat(prompt.send(Task.builder("t").id("b").build()))
          .succeedsWithin(Duration.ofSeconds(30))
          .isEqualTo("b");
    }
  }
}
