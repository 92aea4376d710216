package dev.scheduler.server.rig;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.scheduler.server.http.Route;
import dev.scheduler.server.instance.Instance;
import dev.scheduler.server.instance.Settings;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.local.SharedServers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;

/** An instance in this JVM, on the shared Kafka and Cassandra. */
public final class TestService implements AutoCloseable {
  public static final int PARTITIONS = 3;
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  /**
   * The service of the tests that start and stop an instance of their own, one test at a time. They
   * share it because a new keyspace takes seconds.
   */
  public static final String SPARE = "spare";

  private static final AtomicInteger NAMES = new AtomicInteger();
  private static TestService shared;

  private final Settings settings;
  private Instance instance;
  private PlainKafka kafka;

  private TestService(Settings settings) {
    this.settings = settings;
    open();
  }

  /** Runs until the JVM ends. Tests keep apart by {@link #unique} pools, tenants and ids. */
  public static synchronized TestService shared() {
    if (shared == null) {
      shared = start("shared", Map.of());
    }
    return shared;
  }

  /** Returns once the instance is ready. */
  public static TestService start(String name, Map<String, ?> more) {
    return new TestService(settings(name, more));
  }

  public static Settings settings(String name, Map<String, ?> more) {
    Map<String, Object> flags = new HashMap<>();
    flags.put("name", name);
    flags.put("port", 0);
    flags.put("partitions", PARTITIONS);
    flags.put("checkpoint-every", "500ms");
    flags.put("kafka", Ports.HOST + ":" + SharedServers.get().kafkaPort());
    flags.put("cassandra", Ports.HOST + ":" + SharedServers.get().cassandraPort());
    flags.putAll(more);
    return Settings.load(flags, Map.of(), null);
  }

  public static String unique(String prefix) {
    return prefix + "-" + NAMES.incrementAndGet();
  }

  public static ConditionFactory eventually() {
    return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
  }

  public Settings settings() {
    return settings;
  }

  public String url() {
    return instance.url();
  }

  public List<Route> routes() {
    return instance.routes();
  }

  /** A client that follows the instance through restarts. */
  public Http http() {
    return new Http(this::url);
  }

  public synchronized PlainKafka kafka() {
    if (kafka == null) {
      kafka = new PlainKafka(settings.kafka());
    }
    return kafka;
  }

  /** Stops the instance, does something while it is down, and starts another. */
  public void restart(Runnable meanwhile) {
    instance.close();
    meanwhile.run();
    open();
  }

  @Override
  public synchronized void close() {
    instance.close();
    if (kafka != null) {
      kafka.close();
    }
  }

  private void open() {
    instance = new Instance(settings);
    try {
      assertTimeoutPreemptively(PATIENCE.multipliedBy(2), instance::start);
    } catch (RuntimeException | AssertionError e) {
      instance.close();
      throw e;
    }
  }
}
