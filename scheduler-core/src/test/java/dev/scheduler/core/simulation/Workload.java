package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.TaskRecord.Op;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.Lookup;
import dev.scheduler.core.simulation.Faults.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What producers and operators do. Ids and keys are few, so that they collide often. */
final class Workload {
  static final String FAILING_TYPE = "failing";
  static final String UNSTAFFED_POOL = "unstaffed";
  static final List<String> POOLS = List.of("default", "pdf", UNSTAFFED_POOL);
  static final List<String> TENANTS = List.of("default", "acme");
  static final List<String> TYPES = List.of("mail", "report", FAILING_TYPE);
  static final List<String> ORDERING_KEYS = List.of("a", "b", "c", "stuck");

  private static final long YEAR_MS = Duration.ofDays(365).toMillis();
  private static final int BACKLOG = 60;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final List<TaskKey> keys = new ArrayList<>();
  private int records;

  Workload(World world, Cluster cluster) {
    this.world = world;
    this.cluster = cluster;
    timeline = world.timeline();
  }

  /** Backlogs that never drain: behind a stuck key, in a pool with no workers, and far ahead. */
  void pileUp() {
    long nowMs = timeline.nowMs();
    String forever = "\"type\":\"failing\",\"retry\":{\"backoff\":\"7d\",\"maxBackoff\":\"7d\"}";
    send(Op.SCHEDULE, new TaskKey("acme", "stuck", "head"), nowMs - 60_000, null, forever);
    for (int i = 0; i < BACKLOG; i++) {
      send(
          Op.SCHEDULE,
          new TaskKey("acme", "stuck", "behind-" + i),
          null,
          null,
          "\"type\":\"mail\"");
      send(
          Op.SCHEDULE,
          new TaskKey("acme", "", "idle-" + i),
          null,
          null,
          "\"type\":\"mail\",\"pool\":\"unstaffed\"");
      send(
          Op.SCHEDULE,
          new TaskKey("acme", "", "far-" + i),
          nowMs + YEAR_MS,
          null,
          "\"type\":\"mail\"");
    }
  }

  /** Goes on until the faults end. */
  void run() {
    if (world.faults().over()) {
      return;
    }
    for (int burst = timeline.chance(0.05) ? timeline.upTo(15) : 0; burst >= 0; burst--) {
      int dice = timeline.upTo(99);
      if (dice < 45 || keys.isEmpty()) {
        schedule(Op.SCHEDULE, newKey());
      } else if (dice < 53) {
        schedule(Op.SCHEDULE, knownKey());
      } else if (dice < 70) {
        schedule(Op.REPLACE, timeline.chance(0.9) ? knownKey() : newKey());
      } else if (dice < 77) {
        TaskKey key = timeline.chance(0.8) ? knownKey() : newKey();
        world.model().cancelAsked.add(key);
        send(Op.CANCEL, key, null, null, "\"priority\":0");
      } else if (dice < 80) {
        world.topic().produceInvalid(anyPartition(), timeline.chance(0.5) ? null : Bytes.utf8("{"));
      } else if (dice < 85) {
        withoutId();
      } else if (dice < 86) {
        unforwardable();
      } else if (dice < 88) {
        flood();
      } else {
        act(knownKey(), timeline.oneOf(List.of(Action.values())));
      }
    }
    timeline.after(timeline.upTo(400), this::run);
  }

  /** Now and then, until the faults end, Kafka loses the end or the start of a log. */
  void loseRecords() {
    int partition = anyPartition();
    boolean cut = world.faults().strikes(Kind.LOG_CUT);
    if (cut || world.faults().strikes(Kind.RETENTION)) {
      // Some of these are lost before anyone has read them, and some while they are forwarded.
      burst();
      timeline.after(
          timeline.upTo(timeline.oneOf(List.of(0, 30, 1_500))),
          () -> {
            if (timeline.chance(0.3)) {
              cluster.crash(timeline.chance(0.5) ? partition : anyPartition());
            }
            if (cut) {
              world.topic().cut(partition, 1 + timeline.upTo(timeline.oneOf(List.of(2, 8, 40))));
              burst();
            } else {
              world.topic().expire(partition, timeline.upTo(timeline.oneOf(List.of(2, 30))));
            }
          });
    }
    if (!world.faults().over()) {
      timeline.after(timeline.upTo(2_000), this::loseRecords);
    }
  }

  /** Sends a task that no worker takes, and that the rest of the workload leaves alone. */
  void park(TaskKey key, long runAtMs, String type) {
    send(Op.SCHEDULE, key, runAtMs, null, "\"pool\":\"unstaffed\",\"type\":\"" + type + "\"");
    keys.remove(keys.size() - 1);
  }

  /** A task that nothing is in the way of, in the same queue as the backlogs. */
  TaskKey probe(@Nullable Long runAtMs) {
    TaskKey key =
        new TaskKey("acme", timeline.chance(0.5) ? "" : "probe-" + records, "probe-" + records);
    send(Op.SCHEDULE, key, runAtMs, null, "\"type\":\"mail\"");
    return key;
  }

  private TaskKey newKey() {
    String orderingKey = timeline.chance(0.5) ? "" : timeline.oneOf(ORDERING_KEYS);
    return new TaskKey(timeline.oneOf(TENANTS), orderingKey, "id-" + timeline.upTo(80));
  }

  private TaskKey knownKey() {
    int reach = timeline.chance(0.6) ? Math.min(8, keys.size()) : keys.size();
    return keys.get(keys.size() - 1 - timeline.upTo(reach - 1));
  }

  private void schedule(Op op, TaskKey key) {
    String pool = timeline.chance(0.03) ? UNSTAFFED_POOL : POOLS.get(timeline.upTo(1));
    String fields =
        "\"type\":\"%s\",\"pool\":\"%s\",\"priority\":%d,\"retry\":{\"maxAttempts\":%d,\"backoff\":\"500ms\"}"
            .formatted(
                TYPES.get(timeline.chance(0.05) ? 2 : timeline.upTo(1)),
                pool,
                timeline.upTo(1),
                1 + timeline.upTo(3));
    fields += timeline.chance(0.3) ? ",\"timeout\":\"3s\"" : "";
    fields +=
        timeline.chance(0.2) ? ",\"expireAfter\":\"" + (1 + timeline.upTo(15_000)) + "ms\"" : "";
    long aheadMs = timeline.oneOf(List.of(-5_000L, 300L, 3_000L, 10_000L, 45_000L, YEAR_MS));
    // Whole seconds, so that some tasks tie and go by their arrival.
    Long runAtMs =
        timeline.chance(0.4) ? null : Long.valueOf((timeline.nowMs() + aheadMs) / 1000 * 1000);
    send(op, key, runAtMs, timeline.chance(0.5) ? Long.valueOf(timeline.upTo(4)) : null, fields);
  }

  private void burst() {
    for (int left = timeline.upTo(12); left > 0; left--) {
      if (timeline.chance(0.3)) {
        withoutId();
      } else {
        schedule(Op.REPLACE, timeline.chance(0.5) && !keys.isEmpty() ? knownKey() : newKey());
      }
    }
  }

  private void withoutId() {
    String payload = String.valueOf(++records);
    world
        .topic()
        .produce(
            anyPartition(),
            "{\"type\":\"mail\",\"delay\":\"2s\",\"payload\":" + payload + "}",
            new Submission(
                Op.SCHEDULE,
                new TaskKey("default", "", ""),
                Bytes.utf8(payload),
                timeline.nowMs() + 2_000,
                null));
  }

  private void unforwardable() {
    String id = FakeTopic.UNFORWARDABLE + ++records;
    int elsewhere = (world.home(id) + 1) % world.partitions();
    world
        .topic()
        .produceInvalid(elsewhere, Bytes.utf8("{\"type\":\"mail\",\"id\":\"" + id + "\"}"));
  }

  /** A producer puts ids in the place of types. */
  private void flood() {
    for (int left = 1 + timeline.upTo(2); left > 0; left--) {
      String id = "flood-" + records;
      park(new TaskKey(Limits.FLOODING_TENANT, "", id), timeline.nowMs() + YEAR_MS, id);
    }
  }

  private void send(
      Op op, TaskKey key, @Nullable Long runAtMs, @Nullable Long revision, String fields) {
    String payload =
        "\"" + ++records + "x".repeat(timeline.chance(0.05) ? TaskTables.INLINE_BYTES : 0) + "\"";
    String json =
        "{\"op\":\"%s\",\"tenant\":\"%s\",\"orderingKey\":\"%s\",\"id\":\"%s\",\"runAt\":\"%s\",\"revision\":%s,\"payload\":%s,%s}"
            .formatted(
                op.name().toLowerCase(Locale.ROOT),
                key.tenant(),
                key.orderingKey(),
                key.id(),
                runAtMs == null ? "" : Instant.ofEpochMilli(runAtMs),
                revision,
                payload,
                fields);
    // Some producers never hear that the topic has grown.
    int count =
        world.topic().partitions() > world.partitions() && timeline.chance(0.5)
            ? world.topic().partitions()
            : world.partitions();
    int partition = timeline.chance(0.6) ? Routing.home(key.routingKey(), count) : anyPartition();
    keys.add(key);
    world
        .topic()
        .produce(partition, json, new Submission(op, key, Bytes.utf8(payload), runAtMs, revision));
  }

  private void act(TaskKey key, Action action) {
    Model model = world.model();
    if (action != Action.READ) {
      (action == Action.CANCEL ? model.cancelAsked : model.retryAsked).add(key);
    }
    int version = model.version(key);
    Futures.listen(
        cluster
            .catchUp
            .ends()
            .thenCompose(
                ends ->
                    Lookup.act(
                        cluster.partitions(),
                        key.id(),
                        key.tenant(),
                        key.orderingKey(),
                        action,
                        ends)),
        answer -> {
          if (answer instanceof Answer.Found found) {
            model.taskAnswered(found.task(), version);
          } else {
            timeline.check(
                version == 0 && world.topic().hasLostRecords(),
                "G1: %s was acknowledged, but is %s",
                key,
                answer);
          }
        },
        error -> timeline.check(error instanceof TimeoutException, "a call fails with %s", error));
  }

  private int anyPartition() {
    return timeline.upTo(world.topic().partitions() - 1);
  }
}
