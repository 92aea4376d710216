package dev.scheduler.bench.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.bench.chaos.history.Cancel;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.chaos.history.Sent.Route;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.Task;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends records and cancels. Each goes into the history before it leaves, and when answered. */
final class Sender implements AutoCloseable {
  /** So few that each origin forwards to each home often, which lets a home notice a gap. */
  private static final int WRONG_PARTITIONS = 2;

  private final KafkaProducer<byte[], byte[]> kafka;
  private final Deployment deployment;
  private final Api api;
  private final History history;

  Sender(Deployment deployment, Api api, History history) {
    this.deployment = deployment;
    this.api = api;
    this.history = history;
    kafka =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", deployment.brokers(), "acks", "all", "linger.ms", 10),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  /**
   * Sends a record for each task. Over HTTP this waits for the answer, and over Kafka it does not.
   */
  void send(List<Plan> tasks, Purpose purpose, Route route) {
    List<Sent> records = tasks.stream().map(task -> note(task, purpose, route)).toList();
    if (route != Route.HTTP) {
      for (int index = 0; index < tasks.size(); index++) {
        publish(tasks.get(index), records.get(index));
      }
    } else if (api.submit(tasks.stream().map(task -> json(task, purpose)).toList())) {
      for (int index = 0; index < tasks.size(); index++) {
        acknowledge(tasks.get(index), records.get(index), -1);
      }
    }
  }

  void cancel(Plan task, boolean stale) {
    Cancel asked = Cancel.unanswered(Time.nowMicros(), stale);
    history.update(task.id(), known -> known.with(asked));
    Cancel answered = api.cancel(task, asked);
    history.update(task.id(), known -> known.with(answered));
  }

  void flush() {
    kafka.flush();
  }

  @Override
  public void close() {
    kafka.close(Duration.ZERO);
  }

  private Sent note(Plan task, Purpose purpose, Route route) {
    // Half of the keys have a producer that never hears of a growth.
    boolean stale = (task.ordered() ? task.key() : task.id()).hashCode() % 2 == 0;
    int partition =
        route == Route.MISROUTED
            ? (task.home() + 1) % WRONG_PARTITIONS
            : task.home() % (stale ? deployment.founding() : deployment.topicPartitions);
    Sent sent = new Sent(purpose, route, partition, -1, Time.nowMicros(), History.NEVER);
    history.update(task.id(), known -> known.with(sent));
    return sent;
  }

  private void publish(Plan task, Sent sent) {
    byte[] value = json(task, sent.purpose()).getBytes(UTF_8);
    var unused =
        kafka.send(
            new ProducerRecord<>(Brokers.TOPIC, sent.partition(), null, value),
            (metadata, failure) -> {
              if (failure == null) {
                acknowledge(task, sent, metadata.offset());
              }
            });
  }

  private void acknowledge(Plan task, Sent sent, long offset) {
    history.update(task.id(), known -> known.with(sent.acknowledgedAt(Time.nowMicros(), offset)));
  }

  private static String json(Plan plan, Purpose purpose) {
    Task.Builder task = purpose == Purpose.CANCEL ? Task.cancel(plan.id()) : toRun(plan, purpose);
    task.tenant(plan.tenant());
    return (plan.ordered() ? task.orderingKey(plan.key()) : task).build().toJson();
  }

  private static Task.Builder toRun(Plan plan, Purpose purpose) {
    Task.Builder task =
        Task.builder(plan.type())
            .id(plan.id())
            .pool(plan.pool())
            .payloadJson('"' + purpose.name() + '"')
            .maxAttempts(1_000)
            .backoff(Duration.ofMillis(10))
            .maxBackoff(Duration.ofMillis(100))
            .timeout(Duration.ofDays(30))
            // The revision makes a replace that is delivered twice count once.
            .revision(purpose == Purpose.REPLACE ? 2 : 1);
    if (plan.runAt() != Plan.AT_ONCE) {
      task.runAt(Instant.ofEpochMilli(plan.runAt() / 1_000));
    }
    return purpose == Purpose.REPLACE ? task.replace() : task;
  }
}
