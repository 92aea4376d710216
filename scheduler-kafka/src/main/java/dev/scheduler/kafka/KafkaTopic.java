package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.RefusedException;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicReader;
import dev.scheduler.core.port.topic.TopicRecord;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The task topic on Kafka. */
public final class KafkaTopic implements Topic, AutoCloseable {
  /** What is kept of a rejected value that the topic of rejections refuses whole. */
  private static final int CUT_VALUE_BYTES = 64 * 1024;

  private final KafkaSettings settings;
  private final TopicAdmin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  /** A send may block, and forwards must keep their order. */
  private final ExecutorService publisher = thread("kafka-publisher");

  /** A send blocks while its topic is missing, and that of outcomes must hold up no forward. */
  private final ExecutorService announcer = thread("kafka-announcer");

  private KafkaTopic(KafkaSettings settings, TopicAdmin admin) {
    this.settings = settings;
    this.admin = admin;
    // The two timeouts together keep a submission's answer within 15 s.
    Map<String, Object> ours =
        Map.of(
            "acks",
            "all",
            "enable.idempotence",
            true,
            "max.block.ms",
            4_000,
            "delivery.timeout.ms",
            8_000,
            "request.timeout.ms",
            5_000,
            "linger.ms",
            1,
            "batch.size",
            64 * 1024,
            "max.request.size",
            TopicAdmin.REJECTED_BATCH_BYTES);
    producer =
        new KafkaProducer<>(
            settings.properties("producer", ours),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  /** Connects, and creates the topics if they are absent. */
  public static KafkaTopic open(KafkaSettings settings, int partitions) {
    Codecs.check();
    try {
      // The consumer's settings are checked now. The consumer is made later by an actor, which a
      // wrong setting would only restart again and again.
      Properties consumer = settings.properties("consumer", Map.of());
      consumer.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
      consumer.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
      ConsumerConfig.configDef().parse(consumer);
      return connect(settings, partitions);
    } catch (ConfigException e) {
      throw new SetupException("kafka-client: " + e.getMessage(), e);
    } catch (KafkaException e) {
      throw classify(e);
    } catch (CompletionException e) {
      if (e.getCause() instanceof AuthenticationException refusal) {
        throw explain(refusal);
      }
      throw e;
    }
  }

  /** Kafka counts a certificate that we do not trust as a failure to log in, too. */
  static SetupException explain(AuthenticationException refusal) {
    Throwable why = refusal.getCause();
    return new SetupException(
        refusal instanceof SslAuthenticationException && why != null
            ? "cannot connect to Kafka: " + refusal.getMessage() + ": " + why.getMessage()
            : "Kafka refused the credentials: " + refusal.getMessage(),
        refusal);
  }

  /**
   * A client that cannot be made has a wrong setting, unless the brokers' names are not known yet.
   */
  private static RuntimeException classify(KafkaException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String cause = String.valueOf(root.getMessage());
    if (cause.contains("resolvable bootstrap")) {
      return new KafkaException(cause, failure);
    }
    // The JAAS parser may quote a part of the password.
    boolean jaas =
        Stream.of(root.getStackTrace())
            .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
    return new SetupException(
        "kafka-client: "
            + (jaas
                ? "sasl.jaas.config is malformed; its values need quotes, and it ends with ';'"
                : root.getClass().getSimpleName() + ": " + cause));
  }

  private static KafkaTopic connect(KafkaSettings settings, int partitions) {
    TopicAdmin admin = new TopicAdmin(settings);
    try {
      int actual = admin.createIfAbsent(partitions);
      if (actual < partitions) {
        throw new SetupException(
            "topic %s has %d partitions, but the service needs %d; add the rest"
                .formatted(settings.topic(), actual, partitions));
      }
      return new KafkaTopic(settings, admin);
    } catch (RuntimeException e) {
      admin.close();
      throw e;
    }
  }

  /** Joins the consumer group for the instance that has this address in the cluster. */
  public TopicReader reader(String address, TopicReader.Listener listener) {
    return new KafkaReader(settings, admin, address, listener);
  }

  /** Removes an instance from the consumer group. If it is alive after all, it joins again. */
  public CompletableFuture<Void> removeReader(String address) {
    return admin.removeMember(KafkaSettings.memberId(address));
  }

  @Override
  public CompletableFuture<Void> publish(List<Outgoing> records) {
    if (records.stream().anyMatch(Outgoing.Ended.class::isInstance)) {
      return announce(records);
    }
    return Futures.done()
        .thenComposeAsync(start -> submit(records), publisher)
        .whenCompleteAsync(
            (done, error) -> {
              // The topic of rejections may have been deleted. Unless it is made again, one invalid
              // record holds up its partition for ever.
              if (error != null && records.stream().anyMatch(Outgoing.Rejected.class::isInstance)) {
                admin.createRejectedIfAbsent();
              }
            },
            publisher);
  }

  private CompletableFuture<Void> announce(List<Outgoing> events) {
    return Futures.done()
        .thenComposeAsync(start -> submit(events), announcer)
        .whenCompleteAsync(
            (done, error) -> {
              if (error != null) {
                admin.createOutcomesIfAbsent();
              }
            },
            announcer);
  }

  private static ExecutorService thread(String name) {
    return Executors.newSingleThreadExecutor(
        work -> {
          Thread thread = new Thread(work, name);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** As {@link #publish}, but on the caller's thread, which waits while Kafka takes no more. */
  public CompletableFuture<Void> submit(List<? extends Outgoing> records) {
    CompletableFuture<Void> all = new CompletableFuture<>();
    AtomicInteger left = new AtomicInteger(records.size() + 1);
    Runnable acknowledged =
        () -> {
          if (left.decrementAndGet() == 0) {
            all.complete(null);
          }
        };
    try {
      for (int index = 0; index < records.size() && !all.isDone(); index++) {
        int place = index;
        send(
            records.get(index),
            (metadata, error) -> {
              if (error == null) {
                acknowledged.run();
              } else {
                all.completeExceptionally(
                    refusal(error)
                        ? new RefusedException(place, String.valueOf(error.getMessage()))
                        : error);
              }
            });
      }
      acknowledged.run();
    } catch (RuntimeException e) {
      all.completeExceptionally(e);
    }
    return all;
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    return admin.offsets(OffsetSpec.latest());
  }

  @Override
  public CompletableFuture<Map<Integer, TopicPosition>> stableEnds() {
    return admin.offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
  }

  /**
   * Adds partitions until it has so many. It fails with {@link SetupException} if Kafka refuses.
   */
  public CompletableFuture<Void> grow(int partitions) {
    return admin.grow(partitions);
  }

  /** The oldest open transaction of each of these partitions that has one. */
  public CompletableFuture<List<OpenTransaction>> openTransactions(Set<Integer> partitions) {
    return admin.openTransactions(partitions);
  }

  /**
   * For how long a record that is published now may stay in one of the three topics. Empty if for
   * ever.
   */
  public CompletableFuture<OptionalLong> longestStayMs() {
    return admin.longestStayMs();
  }

  /** Reads the topic of rejections from a place on, and no earlier than a time. It blocks. */
  public RejectedRecords.Page rejected(long place, long sinceMs, Predicate<TopicRecord> wanted) {
    return new RejectedRecords(settings).read(place, sinceMs, wanted);
  }

  @Override
  public void close() {
    publisher.shutdownNow();
    announcer.shutdownNow();
    producer.close(Duration.ofSeconds(1));
    admin.close();
  }

  private void send(Outgoing outgoing, Callback acknowledged) {
    if (outgoing instanceof Outgoing.ToHome home) {
      Bytes value = requireNonNull(home.record().value());
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(
              settings.topic(), home.home(), home.routingKey().getBytes(UTF_8), value.array());
      RecordHeaders.write(home.record(), record.headers());
      send(record, acknowledged);
    } else if (outgoing instanceof Outgoing.Rejected rejected) {
      reject(rejected, Integer.MAX_VALUE, acknowledged);
    } else if (outgoing instanceof Outgoing.Ended ended) {
      send(
          outcome(ended.key(), ended.event()),
          (metadata, error) -> {
            if (refusal(error)) {
              announcer.execute(() -> send(outcome(ended.key(), ended.brief()), acknowledged));
            } else {
              acknowledged.onCompletion(metadata, error);
            }
          });
    }
  }

  /**
   * A value that the topic refuses is cut, and then left out, or it would hold up its partition.
   */
  private void reject(Outgoing.Rejected rejected, int mostBytes, Callback acknowledged) {
    send(
        rejection(rejected, mostBytes),
        (metadata, error) -> {
          if (refusal(error) && mostBytes > 0) {
            publisher.execute(
                () ->
                    reject(
                        rejected, mostBytes > CUT_VALUE_BYTES ? CUT_VALUE_BYTES : 0, acknowledged));
          } else {
            acknowledged.onCompletion(metadata, error);
          }
        });
  }

  private ProducerRecord<byte[], byte[]> outcome(String key, Bytes event) {
    return new ProducerRecord<>(settings.outcomesTopic(), key.getBytes(UTF_8), event.array());
  }

  private static boolean refusal(@Nullable Exception error) {
    return error instanceof RecordTooLargeException
        || error instanceof RecordBatchTooLargeException;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(ProducerRecord<byte[], byte[]> record, Callback acknowledged) {
    producer.send(record, acknowledged);
  }

  private ProducerRecord<byte[], byte[]> rejection(Outgoing.Rejected rejected, int mostBytes) {
    Bytes value = rejected.record().value();
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            settings.rejectedTopic(),
            value == null
                ? null
                : Arrays.copyOf(value.array(), Math.min(value.length(), mostBytes)));
    record
        .headers()
        .add("scheduler-reason", rejected.reason().getBytes(UTF_8))
        .add("scheduler-partition", String.valueOf(rejected.partition()).getBytes(UTF_8))
        .add("scheduler-offset", String.valueOf(rejected.record().offset()).getBytes(UTF_8));
    TopicRecord was = rejected.record();
    RecordHeaders.write(
        new TopicRecord(-1, -1, null, was.madeId(), was.traceparent(), null), record.headers());
    if (value != null && value.length() > mostBytes) {
      record.headers().add("scheduler-cut-from", String.valueOf(value.length()).getBytes(UTF_8));
    }
    return record;
  }
}
