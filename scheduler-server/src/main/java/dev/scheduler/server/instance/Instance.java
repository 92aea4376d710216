package dev.scheduler.server.instance;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.cassandra.Shape;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Environment;
import dev.scheduler.core.actor.Supervision;
import dev.scheduler.core.actor.metrics.MeteredStore;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.partition.NameLimits;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.tenant.TenantBook;
import dev.scheduler.kafka.KafkaTopic;
import dev.scheduler.server.cluster.DeadInstances;
import dev.scheduler.server.cluster.Endpoint;
import dev.scheduler.server.cluster.GrowthKeeper;
import dev.scheduler.server.cluster.Membership;
import dev.scheduler.server.http.Api;
import dev.scheduler.server.http.HealthRoutes;
import dev.scheduler.server.http.HttpServer;
import dev.scheduler.server.http.Route;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.oncall.JsonLog;
import dev.scheduler.server.oncall.MeteredTopic;
import dev.scheduler.server.oncall.Monitor;
import dev.scheduler.server.oncall.OtlpSpans;
import dev.scheduler.server.tenant.TenantKeeper;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running instance. */
public final class Instance implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Instance.class);

  private final Settings settings;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  /** What has been opened, the newest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final HttpServer http;
  private final Membership membership;
  private final Clock clock = Clock.systemUTC();
  private final TenantBook tenants = new TenantBook();
  private final Meters meters;
  private final Monitor monitor;
  private volatile @Nullable Actors actors;
  private volatile boolean closed;

  /** Opens the ports, so that the probes answer while Kafka and Cassandra are still away. */
  public Instance(Settings settings) {
    this.settings = settings;
    Endpoint endpoint = settings.endpoint();
    Ports.requireFree(endpoint.host(), settings.http().port(), "HTTP");
    Ports.requireFree(endpoint.host(), endpoint.port(), "the cluster");
    if (settings.onCall().jsonLog()) {
      JsonLog.install();
    }
    http =
        new HttpServer(
            endpoint.host(),
            settings.http(),
            new HealthRoutes(this::notReady, registry::scrape).routes());
    own(new Renewal(settings)).start();

    URI collector = settings.onCall().collector();
    Meters.Spans spans =
        collector == null
            ? (partition, event, task) -> {}
            : own(new OtlpSpans(collector, settings.onCall().headers(), settings.name(), name()));
    meters = new Meters(name(), registry, spans, clock);
    membership = Membership.prepare(endpoint, settings.cassandra(), meters);
    monitor = new Monitor(name(), settings.onCall().pace(), meters, tenants, registry, clock);
    http.serveEarly(Api.earlyRoutes(monitor, clock));
    List.of(
            new JvmMemoryMetrics(),
            own(new JvmGcMetrics()),
            new JvmThreadMetrics(),
            new ProcessorMetrics())
        .forEach(metrics -> metrics.bindTo(registry));
  }

  public String url() {
    return (settings.http().tls() == null ? "http://" : "https://") + name();
  }

  public List<Route> routes() {
    return http.routes();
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
    Store metered = new MeteredStore(store, registry, meters.vitals());
    monitor.opened(metered);
    int partitions = store.shape().partitions();
    KafkaTopic topic;
    try {
      topic = opening.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StartException refusal ? refusal : e;
    }
    GrowthBook growth = new GrowthBook(partitions);
    checkPartitions(patiently("Cassandra", () -> growth.refresh(store).join()), partitions, topic);
    PartitionSettings forPartitions =
        new PartitionSettings(
            name(),
            partitions,
            store.shape().buckets(),
            settings.memoryBytes() / partitions,
            settings.checkpointEveryMs(),
            settings.keepFinishedMs(),
            settings.keepDeadMs(),
            store.format().gate(),
            new NameLimits(settings.names(), settings.pools().defaults().keySet()),
            tenants);
    TenantKeeper keeper = own(new TenantKeeper(tenants, metered, meters, registry, clock));
    MeteredTopic timed = new MeteredTopic(topic, registry);
    monitor.opened(timed);
    GrowthKeeper grower = own(new GrowthKeeper(growth, metered, timed, meters.timeline(), clock));
    own(new DeadInstances(this::overdue, topic::removeReader)).start();
    membership.start(
        store,
        network ->
            new Environment(
                forPartitions,
                growth,
                settings.site(),
                Duration.ofMillis(settings.sweepEveryMs()),
                Supervision.DEFAULT,
                settings.pools(),
                metered,
                timed,
                listener -> topic.reader(network.self(), listener),
                network,
                meters,
                clock),
        started -> {
          http.serve(
              Api.routes(
                  started,
                  settings.pools(),
                  timed,
                  store,
                  monitor,
                  grower.grower(started.directory()),
                  meters.timeline(),
                  clock));
          keeper.joined(started.directory());
          grower.joined(started.directory());
          monitor.joined(started);
          actors = started;
        });
    while (notReady().isPresent()) {
      pause(Duration.ofMillis(20));
      if (membership.ended().isDone()) {
        awaitEnd();
      }
    }
  }

  /** Returns when the instance has been closed, or throws what has ended it before that. */
  public void awaitEnd() {
    try {
      membership.ended().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof SetupException fatal
          ? new StartException(String.valueOf(fatal.getMessage()), fatal)
          : e;
    }
  }

  /** Hands over to the other instances, if there are any. Workers keep what they run. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    parts.push(monitor);
    parts.push(http);
    parts.push(membership);
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A part of the instance did not stop cleanly", e);
      }
    }
  }

  private KafkaTopic openTopic(int partitions) {

    return own(patiently("Kafka", () -> KafkaTopic.open(settings.kafka(), partitions)));
  }

  /** The setting may name any count that the service has had, or is growing to. */
  private void checkPartitions(Growth growth, int founding, KafkaTopic topic) {
    int target = growth.order().target();
    Integer given = settings.partitions();
    if (given != null && !(given % founding == 0 && target % given == 0)) {
      throw new StartException(
          "%s was created with %d partitions%s, so it cannot run with %d"
              .formatted(
                  settings.name(),
                  founding,
                  target > founding ? " and has grown to " + target : "",
                  given));
    }
    if (target > founding) {
      // The topic may have been made anew, as after a restore.
      patiently("Kafka", () -> awaitSetup(topic.grow(target)));
    }
  }

  private static Void awaitSetup(CompletableFuture<Void> setup) {
    try {
      return setup.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof SetupException refusal ? refusal : e;
    }
  }

  private String name() {
    return settings.endpoint().advertisedHost() + ":" + http.port();
  }

  private Set<String> overdue(Duration unheard) {
    Actors current = actors;
    return current == null ? Set.of() : current.overdue(unheard);
  }

  private Optional<String> notReady() {
    Actors current = actors;
    return current == null ? Optional.of("this instance is starting") : current.notReady();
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
        monitor.cannotOpen(server);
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
