package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.partition.Observer;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.tables.Rejection;
import dev.scheduler.core.task.Event;
import dev.scheduler.core.task.State;
import dev.scheduler.core.task.Task;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's metrics, and the log lines of what its partitions observe. */
public final class Meters {
  private static final Logger LOG = LoggerFactory.getLogger("dev.scheduler.Partition");
  private static final Logger SWEEPER_LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final long WARN_EVERY_NANOS = Duration.ofSeconds(5).toNanos();
  private static final Duration[] DELAY_BUCKETS =
      LongStream.of(
              1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000,
              3_600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final Clock clock;
  private final Map<Event, Counter> events = new EnumMap<>(Event.class);
  private final Map<State, Counter> finished = new EnumMap<>(State.class);

  private final Map<Integer, AtomicLong> memory = new ConcurrentHashMap<>();
  private final Map<String, Long> warnedAtNanos = new ConcurrentHashMap<>();
  private final Map<String, Counter> restarts = new HashMap<>();
  private final Timer taskDelay;
  private final Timer fetchDelay;
  private final Counter forwards;
  private final Counter rejections;
  private final Counter expiredRecords;
  private final Counter damage;
  private final Counter retries;
  private final Counter repairs;
  private final Counter escalations;

  public Meters(MeterRegistry registry, Clock clock) {
    this.registry = registry;
    this.clock = clock;
    for (Event event : Event.values()) {
      events.put(event, counter("task.events", "Steps in tasks' lives", "event", event.label()));
    }
    for (Status status : Status.values()) {
      if (status.state.isFinal()) {
        finished.put(
            status.state,
            counter("tasks.finished", "Tasks that became final", "state", status.label()));
      }
    }
    taskDelay = delay("task.delay", "A first attempt's start minus its runAt");
    fetchDelay = delay("fetch.delay", "When a record was read minus when it was published");
    forwards = counter("records.forwarded", "Records passed on to their home partition");
    rejections = counter("records.rejected", "Invalid records");
    expiredRecords = counter("records.expired", "Records that Kafka's retention deleted unread");
    damage = counter("damaged.rows", "Stored rows that were missing or could not be decoded");
    retries =
        counter("call.retries", "Calls to Kafka or Cassandra that failed and were made again");
    repairs = counter("sweeper.repairs", "Lost messages and index entries that were made up for");
    escalations = counter("actor.escalations", "Actors that failed past their limit of restarts");
    for (String actor :
        List.of("Intake", "Partition", "Pool", "Slave", "Sweeper", "SlaveRegistry")) {
      restarts.put(
          actor, counter("actor.restarts", "Actors started again after a failure", "actor", actor));
    }
    Gauge.builder(
            "scheduler.memory.bytes",
            memory,
            all -> (double) all.values().stream().mapToLong(AtomicLong::get).sum())
        .description("Estimated heap that cached and unsaved tasks take")
        .register(registry);
  }

  Observer partition(int id) {
    return new PartitionObserver(id);
  }

  void memory(int partition, long bytes) {
    memory.computeIfAbsent(partition, any -> new AtomicLong()).lazySet(bytes);
  }

  void repaired(String what) {
    repairs.increment();
    SWEEPER_LOG.warn("Repaired: {}", what);
  }

  public void restarted(String actor) {
    requireNonNull(restarts.get(actor)).increment();
  }

  void escalated() {
    escalations.increment();
  }

  void settingsFailed(String pool, Throwable cause) {
    retries.increment();
    if (mayWarn("settings")) {
      LOG.warn("The settings of pool {} could not be read or stored: {}", pool, cause.toString());
    }
  }

  PoolGauges pool(String name) {
    return new PoolGauges(registry, name);
  }

  private Counter counter(String name, String description, String... tags) {
    return Counter.builder("scheduler." + name)
        .description(description)
        .tags(tags)
        .register(registry);
  }

  private Timer delay(String name, String description) {
    return Timer.builder("scheduler." + name)
        .description(description)
        .serviceLevelObjectives(DELAY_BUCKETS)
        .register(registry);
  }

  /** A fault tends to repeat at a great rate, and the counters have every time. */
  private boolean mayWarn(String kind) {
    long now = System.nanoTime();
    Long last = warnedAtNanos.get(kind);
    boolean may = last == null || now - last > WARN_EVERY_NANOS;
    if (may) {
      warnedAtNanos.put(kind, now);
    }
    return may;
  }

  private final class PartitionObserver implements Observer {
    private final int id;

    PartitionObserver(int id) {
      this.id = id;
    }

    @Override
    public void happened(Event event, Task task) {
      requireNonNull(events.get(event)).increment();
      if (event == Event.STARTED && task.attempts() == 1) {
        taskDelay.record(clock.millis() - task.spec().runAtMs(), TimeUnit.MILLISECONDS);
      } else if (!task.open() && event != Event.DUPLICATE) {
        requireNonNull(finished.get(task.state())).increment();
      }
    }

    @Override
    public void fetched(long delayMs) {
      fetchDelay.record(delayMs, TimeUnit.MILLISECONDS);
    }

    @Override
    public void forwarded() {
      forwards.increment();
    }

    @Override
    public void rejected(Rejection rejection) {
      rejections.increment();
      if (mayWarn("rejected")) {
        LOG.warn(
            "Rejected the record at offset {} of partition {}; GET /v1/rejections says why",
            rejection.offset(),
            id);
      }
    }

    @Override
    public void recordsExpired(long count) {
      expiredRecords.increment((double) count);
      LOG.error(
          "Kafka's retention deleted {} records of partition {} before they were read", count, id);
    }

    @Override
    public void damaged(String what) {
      damage.increment();
      LOG.error("In partition {}, {}", id, what);
    }

    @Override
    public void repaired(String what) {
      Meters.this.repaired("in partition " + id + ", " + what);
    }

    @Override
    public void retrying(Throwable cause) {
      retries.increment();
      if (mayWarn(cause.getClass().getName())) {
        LOG.warn("Partition {} will try a call again: {}", id, cause.toString());
      }
    }
  }
}
