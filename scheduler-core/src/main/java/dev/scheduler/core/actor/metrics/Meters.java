package dev.scheduler.core.actor.metrics;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.diagnosis.Finding;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where an instance's actors tell what they do. It outlasts them, through every rejoining of the
 * cluster.
 */
public final class Meters {
  private static final Logger LOG = LoggerFactory.getLogger("dev.scheduler.Pool");
  private static final Logger SWEEPER_LOG =
      LoggerFactory.getLogger("dev.scheduler.core.actor.Sweeper");
  private static final long WARN_EVERY_NANOS = Duration.ofSeconds(5).toNanos();

  private record Noticed(Finding finding, long atNanos) {}

  /** Hears each step of the tasks that have a trace context. */
  public interface Spans {
    void happened(int partition, Event event, Task task);
  }

  public final TaskMeters tasks;
  public final Counter sentBytes;
  public final Counter receivedBytes;
  final Spans spans;
  final Counter retries;

  private final MeterRegistry registry;
  private final Clock clock;
  private final Vitals vitals = new Vitals();
  private final Timeline timeline;
  private final ActorLog actorLog;
  private final Map<Integer, AtomicLong> memory = new ConcurrentHashMap<>();
  private final Map<String, Long> warnedAtNanos = new ConcurrentHashMap<>();
  private final Map<String, Counter> restarts = new HashMap<>();
  private final Map<String, Noticed> noticed = new ConcurrentHashMap<>();
  private final AtomicInteger namedTenants = new AtomicInteger();
  private final Counter repairs;
  final Counter lostRecords;
  final Counter unmatchedCancels;
  private final Counter escalations;

  public Meters(String instance, MeterRegistry registry, Spans spans, Clock clock) {
    this.registry = registry;
    this.spans = spans;
    this.clock = clock;
    tasks = new TaskMeters(registry);
    timeline = new Timeline(instance, clock);
    actorLog = new ActorLog(instance, clock);
    retries =
        tasks.counter(
            "call.retries", "Calls to Kafka or Cassandra that failed and were made again");
    repairs =
        tasks.counter("sweeper.repairs", "Lost messages and index entries that were made up for");
    lostRecords =
        tasks.counter(
            "records.losses", "Times that Kafka was found to have lost acknowledged records");
    sentBytes =
        tasks.counter("cluster.bytes", "Bytes of messages between instances", "direction", "sent");
    receivedBytes =
        tasks.counter(
            "cluster.bytes", "Bytes of messages between instances", "direction", "received");
    unmatchedCancels = tasks.counter("cancels.unmatched", "Cancel records that matched no task");
    escalations =
        tasks.counter("actor.escalations", "Actors that failed past their limit of restarts");
    for (String actor :
        List.of("Intake", "Partition", "Pool", "Slave", "Sweeper", "SlaveRegistry")) {
      restarts.put(
          actor,
          tasks.counter("actor.restarts", "Actors started again after a failure", "actor", actor));
    }
    Gauge.builder(
            "scheduler.memory.bytes",
            memory,
            all -> (double) all.values().stream().mapToLong(AtomicLong::get).sum())
        .description("Estimated heap that cached and unsaved tasks take")
        .register(registry);
  }

  public Vitals vitals() {
    return vitals;
  }

  /**
   * Has the diagnosis show a finding for a while. It is for what happens once, and is then over.
   */
  void notice(Finding finding) {
    noticed.put(finding.key(), new Noticed(finding, System.nanoTime()));
  }

  /** The findings that were noticed within this time. */
  public List<Finding> noticed(Duration within) {
    noticed.values().removeIf(one -> System.nanoTime() - one.atNanos() > within.toNanos());
    return noticed.values().stream().map(Noticed::finding).toList();
  }

  public Timeline timeline() {
    return timeline;
  }

  public ActorLog actorLog() {
    return actorLog;
  }

  public PartitionWatch partition(int id) {
    return new PartitionWatch(id, this, clock);
  }

  public PoolGauges pool(String name) {
    return new PoolGauges(registry, name, namedTenants);
  }

  public void memory(int partition, long bytes) {
    memory.computeIfAbsent(partition, any -> new AtomicLong()).lazySet(bytes);
  }

  public void repaired(String what) {
    repairs.increment();
    timeline.add("sweeper-repair", "Sweeper", what);
    SWEEPER_LOG.warn("Repaired: {}", what);
  }

  /** Counts under the actor's kind, which starts its name. */
  public void restarted(String actor) {
    requireNonNull(restarts.get(ActorLog.kind(actor))).increment();
    timeline.add("actor-restarted", actor, "");
  }

  public void escalated(String actor, Throwable cause) {
    escalations.increment();
    timeline.add("actor-escalated", actor, cause.toString());
  }

  public void settingsFailed(String pool, Throwable cause) {
    retries.increment();
    if (mayWarn("settings")) {
      LOG.warn("The settings of pool {} could not be read or stored: {}", pool, cause.toString());
    }
  }

  /**
   * Whether a warning of this kind may be logged now. Warnings are spaced out because a fault tends
   * to repeat at a great rate, and the counters record every occurrence anyway.
   */
  boolean mayWarn(String kind) {
    long now = System.nanoTime();
    Long last = warnedAtNanos.get(kind);
    boolean may = last == null || now - last > WARN_EVERY_NANOS;
    if (may) {
      warnedAtNanos.put(kind, now);
    }
    return may;
  }
}
