package dev.scheduler.core.actor.metrics;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Work;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.query.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;

/** The metrics of tasks' lives. No label has more than a hundred values that users choose. */
public final class TaskMeters {
  private static final int MOST_NAMES = 100;
  private static final Duration[] BUCKETS =
      LongStream.of(
              1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000,
              3_600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  final Timer fetchDelay;
  final Timer kafkaWait;
  final Timer storingWait;
  final Timer keyWait;
  final Timer poolWait;
  public final Timer workerWait;
  final Timer checkpointTime;
  final DistributionSummary checkpointSize;
  final Counter forwards;
  final Counter rejections;
  final Counter expiredRecords;
  final Counter damage;

  private final MeterRegistry registry;
  private final Timer taskDelay;
  private final Map<Event, Counter> events = new EnumMap<>(Event.class);
  private final Map<State, Counter> finished = new EnumMap<>(State.class);
  private final Map<String, Timer> runs = new ConcurrentHashMap<>();
  private final Map<String, Counter> onTime = new ConcurrentHashMap<>();
  private final Map<String, Counter> late = new ConcurrentHashMap<>();

  TaskMeters(MeterRegistry registry) {
    this.registry = registry;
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
    taskDelay =
        timer("task.delay", "When a first attempt was handed to its worker, minus its runAt")
            .serviceLevelObjectives(BUCKETS)
            .register(registry);
    fetchDelay =
        timer("fetch.delay", "When a record was read minus when it was published")
            .serviceLevelObjectives(BUCKETS)
            .register(registry);
    kafkaWait = stage("kafka");
    storingWait = stage("storing");
    keyWait = stage("ordering-key");
    poolWait = stage("pool");
    workerWait = stage("worker");
    checkpointTime = timer("checkpoint", "The time that checkpoints took").register(registry);
    checkpointSize =
        DistributionSummary.builder("scheduler.checkpoint.size")
            .baseUnit("bytes")
            .description("The tasks and the snapshot that checkpoints wrote")
            .register(registry);
    forwards = counter("records.forwarded", "Records passed on to their home partition");
    rejections = counter("records.rejected", "Invalid records");
    expiredRecords = counter("records.expired", "Records that Kafka's retention deleted unread");
    damage = counter("damaged.rows", "Stored rows that were missing or could not be decoded");
  }

  void count(Event event, Task task) {
    requireNonNull(events.get(event)).increment();
    if (!task.open() && event != Event.DUPLICATE && event != Event.SIGNALLED) {
      requireNonNull(finished.get(task.state())).increment();
    }
  }

  /**
   * Counts a first attempt as it is handed to its worker. The delay can be negative only where the
   * pool's clock is behind the partition's, and then counts as none.
   */
  public void started(String pool, long delayMs) {
    taskDelay.record(Math.max(0, delayMs), TimeUnit.MILLISECONDS);
    boolean punctual = delayMs <= Punctuality.ON_TIME_MS;
    named(
            punctual ? onTime : late,
            pool,
            name ->
                counter(
                    "tasks.started",
                    "First attempts, by whether they started within 1 s of runAt",
                    "pool",
                    name,
                    "on_time",
                    String.valueOf(punctual)))
        .increment();
  }

  void ran(String type, long ms) {
    named(
            runs,
            type,
            name ->
                timer("task.run", "The time from an attempt's start to its end")
                    .tag("type", name)
                    .register(registry))
        .record(ms, TimeUnit.MILLISECONDS);
  }

  Counter counter(String name, String description, String... tags) {
    return Counter.builder("scheduler." + name)
        .description(description)
        .tags(tags)
        .register(registry);
  }

  private static <M> M named(Map<String, M> meters, String name, Function<String, M> make) {
    M known = meters.get(name);
    return known != null
        ? known
        : meters.computeIfAbsent(meters.size() < MOST_NAMES ? name : Work.OTHERS.type(), make);
  }

  private Timer stage(String stage) {
    return timer("stage.wait", "The wait in each stage of a task's way")
        .tag("stage", stage)
        .register(registry);
  }

  private static Timer.Builder timer(String name, String description) {
    return Timer.builder("scheduler." + name).description(description);
  }
}
