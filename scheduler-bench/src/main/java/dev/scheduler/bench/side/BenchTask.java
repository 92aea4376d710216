package dev.scheduler.bench.side;

import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.worker.Payload;
import dev.scheduler.bench.worker.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A task to publish. Only our side knows ordering keys, tenants, pools and dependencies.
 *
 * @param timed false if it is due as soon as it is published, which is at {@code dueMicros}
 */
public record BenchTask(
    long number,
    long dueMicros,
    boolean timed,
    @Nullable String orderingKey,
    @Nullable String tenant,
    @Nullable String pool,
    @Nullable String after) {
  /** The number of a task that is only ever stored. Any run in which it starts fails. */
  public static final long MUST_WAIT = Tally.MAX_TASKS;

  public static BenchTask now(long number) {
    return new BenchTask(number, Time.nowMicros(), false, null, null, null, null);
  }

  /** Due on a whole millisecond, which every scheduler can store exactly. */
  public static BenchTask at(long number, long dueMillis) {
    return new BenchTask(number, dueMillis * 1_000, true, null, null, null, null);
  }

  /** Due at some time in the month that begins a day from now. */
  public static BenchTask future() {
    long aheadMillis =
        ThreadLocalRandom.current()
            .nextLong(Duration.ofDays(1).toMillis(), Duration.ofDays(31).toMillis());
    return at(MUST_WAIT, System.currentTimeMillis() + aheadMillis);
  }

  /** Not from {@link UUID#randomUUID}, whose secure generator would take CPU from the servers. */
  public static UUID randomId() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new UUID(random.nextLong(), random.nextLong());
  }

  public BenchTask withOrderingKey(String key) {
    return new BenchTask(number, dueMicros, timed, key, tenant, pool, after);
  }

  public BenchTask withTenant(String name) {
    return new BenchTask(number, dueMicros, timed, orderingKey, name, pool, after);
  }

  public BenchTask withPool(String name) {
    return new BenchTask(number, dueMicros, timed, orderingKey, tenant, name, after);
  }

  public BenchTask withDependency(String id) {
    return new BenchTask(number, dueMicros, timed, orderingKey, tenant, pool, id);
  }

  public Instant due() {
    return Instant.EPOCH.plusNanos(dueMicros * 1_000);
  }

  public byte[] payload() {
    return Payload.of(number, dueMicros);
  }
}
