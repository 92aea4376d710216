package dev.scheduler.server.instance;

import static java.util.Objects.requireNonNullElse;

import akka.actor.typed.ActorSystem;
import akka.actor.typed.javadsl.AskPattern;
import akka.cluster.typed.Cluster;
import akka.cluster.typed.Join;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.cassandra.Shape;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.Environment;
import dev.scheduler.core.actor.Guardian;
import dev.scheduler.core.actor.MeteredStore;
import dev.scheduler.core.actor.Meters;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.store.Futures;
import dev.scheduler.core.store.SetupException;
import dev.scheduler.core.tables.RejectionTable;
import dev.scheduler.kafka.KafkaTopic;
import dev.scheduler.server.http.Api;
import dev.scheduler.server.http.HealthRoutes;
import dev.scheduler.server.http.HttpServer;
import dev.scheduler.server.local.Ports;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running instance. */
public final class Instance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Instance.class);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Settings settings;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  /** What has been opened, the newest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final HttpServer http;
  private final CompletableFuture<ActorSystem<Guardian.Command>> system;
  private volatile @Nullable Directory directory;
  private volatile boolean closed;

  /** Opens the ports, so that the probes answer while Kafka and Cassandra are still away. */
  public Instance(Settings settings) {
    this.settings = settings;
    if (settings.port() != 0) {
      Ports.requireFree(settings.port(), "HTTP");
    }
    if (settings.clusterPort() != 0) {
      Ports.requireFree(settings.clusterPort(), "the cluster");
    }
    http =
        new HttpServer(
            Ports.HOST,
            settings.port(),
            new HealthRoutes(this::notReady, registry::scrape).routes());
    system =
        CompletableFuture.supplyAsync(
            this::startActorSystem, work -> new Thread(work, "start-actors").start());
    new JvmMemoryMetrics().bindTo(registry);
    new ProcessorMetrics().bindTo(registry);
  }

  public String url() {
    return "http://" + name();
  }

  /** Waits for Cassandra and Kafka, sets them up, and returns once the instance is ready. */
  public void start() {
    Shape wanted =
        new Shape(
            requireNonNullElse(settings.partitions(), Settings.DEFAULT_PARTITIONS),
            settings.buckets());
    CompletableFuture<Shape> shape = new CompletableFuture<>();
    CompletableFuture<KafkaTopic> opening =
        shape.thenApplyAsync(
            known -> openTopic(known.partitions()), work -> new Thread(work, "open-topic").start());
    CassandraStore store =
        own(
            patiently(
                "Cassandra",
                () -> CassandraStore.open(settings.cassandra(), wanted, shape::complete)));
    int partitions = store.shape().partitions();
    KafkaTopic topic;
    try {
      topic = opening.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StartException refusal ? refusal : e;
    }
    PartitionSettings forPartitions =
        new PartitionSettings(
            name(),
            partitions,
            store.shape().buckets(),
            settings.memoryBytes() / partitions,
            settings.checkpointEveryMs(),
            settings.keepFinishedMs(),
            settings.keepDeadMs());
    Clock clock = Clock.systemUTC();
    Environment environment =
        new Environment(
            forPartitions,
            new MeteredStore(store, registry),
            topic,
            topic::reader,
            new Meters(registry, clock),
            clock);
    ActorSystem<Guardian.Command> actors = system.join();
    Directory started =
        AskPattern.<Guardian.Command, Directory>ask(
                actors,
                replyTo -> new Guardian.Start(environment, replyTo),
                PATIENCE,
                actors.scheduler())
            .toCompletableFuture()
            .join();
    http.serve(Api.routes(started, topic::submit, new RejectionTable(store), clock));
    directory = started;
    while (notReady().isPresent()) {
      pause(Duration.ofMillis(20));
    }
  }

  /** Returns when the actors have stopped, and says whether that was asked for. */
  public boolean awaitEnd() {
    system.join().getWhenTerminated().toCompletableFuture().join();
    return closed;
  }

  /** Stops at once. All that was confirmed is in the log, and workers keep what they run. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    parts.push(
        () ->
            system
                .thenCompose(
                    actors -> {
                      actors.terminate();
                      return actors.getWhenTerminated();
                    })
                .get(PATIENCE.toSeconds(), TimeUnit.SECONDS));
    parts.push(http);
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A part of the instance did not stop cleanly", e);
      }
    }
  }

  private KafkaTopic openTopic(int partitions) {
    if (settings.partitions() != null && settings.partitions() != partitions) {
      throw new StartException(
          "%s was created with %d partitions, so it cannot run with %d"
              .formatted(settings.name(), partitions, settings.partitions()));
    }
    return own(patiently("Kafka", () -> KafkaTopic.open(settings.kafka(), partitions)));
  }

  private String name() {
    return Ports.HOST + ":" + http.port();
  }

  private Optional<String> notReady() {
    Directory current = directory;
    return current == null ? Optional.of("this instance is starting") : current.notReady();
  }

  private ActorSystem<Guardian.Command> startActorSystem() {
    Config config =
        ConfigFactory.parseMap(
                Map.of(
                    "akka.remote.artery.canonical.hostname",
                    Ports.HOST,
                    "akka.remote.artery.canonical.port",
                    settings.clusterPort()))
            .withFallback(ConfigFactory.parseResources(Instance.class, "akka.conf"));
    ActorSystem<Guardian.Command> actors =
        ActorSystem.create(Guardian.create(), "scheduler", ConfigFactory.load(config));
    Cluster cluster = Cluster.get(actors);
    cluster.manager().tell(Join.create(cluster.selfMember().address()));
    return actors;
  }

  private synchronized <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  private <T> T patiently(String server, Supplier<T> open) {
    for (int tries = 0; ; tries++) {
      try {
        return open.get();
      } catch (SetupException e) {
        throw new StartException(String.valueOf(e.getMessage()), e);
      } catch (RuntimeException e) {
        if (tries % 10 == 0) {
          LOG.warn("Waiting for {}: {}", server, Futures.cause(e).getMessage());
        }
        pause(Duration.ofSeconds(1));
      }
    }
  }

  private void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StartException("interrupted while starting", e);
    }
    if (closed) {
      throw new StartException("stopped while starting");
    }
  }
}
