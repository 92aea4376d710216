package dev.scheduler.server.oncall;

import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.kafka.KafkaTopic;
import dev.scheduler.kafka.OpenTransaction;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Times each call to Kafka but the consumer's, which mostly waits for records. */
public final class MeteredTopic implements Topic {
  private final KafkaTopic topic;
  private final Timer submit;
  private final Timer publish;
  private final Timer ends;

  public MeteredTopic(KafkaTopic topic, MeterRegistry registry) {
    this.topic = topic;
    submit = timer("submit", registry);
    publish = timer("forward", registry);
    ends = timer("ends", registry);
  }

  /** As {@link KafkaTopic#submit}. */
  public CompletableFuture<Void> submit(List<Outgoing> records) {
    return timed(submit, () -> topic.submit(records));
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> records) {
    return timed(publish, () -> topic.publish(records));
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    return timed(ends, topic::ends);
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return timed(ends, topic::stableEnds);
  }

  /** As {@link KafkaTopic#openTransactions}. */
  /** For the calls that are too rare to be worth timing. */
  public KafkaTopic untimed() {
    return topic;
  }

  CompletableFuture<List<OpenTransaction>> openTransactions(Set<Integer> partitions) {
    return topic.openTransactions(partitions);
  }

  private static Timer timer(String operation, MeterRegistry registry) {
    return Timer.builder("scheduler.kafka.calls")
        .description("Calls to Kafka")
        .tag("operation", operation)
        .register(registry);
  }

  private static <T> CompletableFuture<T> timed(Timer timer, Supplier<CompletableFuture<T>> call) {
    Timer.Sample began = Timer.start();
    return call.get().whenComplete((result, error) -> began.stop(timer));
  }
}
