package dev.scheduler.bench.chaos.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.apache.kafka.common.utils.Utils;

/**
 * A task as the load means it.
 *
 * @param key its ordering key, or empty
 * @param runAt {@link #AT_ONCE} if its record names no time
 * @param parked whether it belongs to a backlog that stays stuck for the whole run
 */
public record Plan(
    String id, String tenant, String key, String pool, String type, long runAt, boolean parked) {
  public static final String DEFAULT = "default";
  public static final long AT_ONCE = 0;
  public static final int PARTITIONS = 32;

  /** A task of the default tenant and pool. */
  public static Plan of(String id, String key, String type, long runAt) {
    return new Plan(id, DEFAULT, key, DEFAULT, type, runAt, false);
  }

  /** A schedule's run, whose id ends with its time. */
  public static Plan ofScheduleRun(String id) {
    Instant time = Instant.parse(id.substring(id.indexOf('@') + 1));
    return of(id, "", "quick", time.toEpochMilli() * 1_000);
  }

  public boolean ordered() {
    return !key.isEmpty();
  }

  public int home() {
    return homeOf(ordered() ? key : id);
  }

  /** The partition of a key, an id or a pool, as Kafka's own partitioner computes it. */
  public static int homeOf(String name) {
    return Utils.toPositive(Utils.murmur2(name.getBytes(UTF_8))) % PARTITIONS;
  }
}
