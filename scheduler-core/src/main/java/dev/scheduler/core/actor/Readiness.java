package dev.scheduler.core.actor;

import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether this instance should get traffic. */
final class Readiness {
  private static final long INTAKE_STALLED_NANOS = Duration.ofSeconds(10).toNanos();

  /** When Kafka itself fails or returns, the instances notice that within this of each other. */
  private static final long ALONE_WITHOUT_KAFKA_NANOS = Duration.ofSeconds(6).toNanos();

  volatile long intakePolledAtNanos = System.nanoTime();

  private volatile @Nullable String obstacle =
      "this instance has not joined the consumer group yet";

  /**
   * Whether the assigned partitions have all been loaded at some point. After that, a partition
   * that moves here does not take the whole instance out of service while it recovers.
   */
  private boolean loadedOnce;

  private @Nullable Long aloneWithoutKafkaSinceNanos;
  private volatile boolean cutFromKafka;

  Optional<String> notReady() {
    return Optional.ofNullable(obstacle)
        .or(
            () ->
                intakeStalled() ? Optional.of("the Kafka consumer has stalled") : Optional.empty());
  }

  boolean intakeStalled() {
    return System.nanoTime() - intakePolledAtNanos > INTAKE_STALLED_NANOS;
  }

  /**
   * Notes a probe of Kafka. An instance with no partitions loses none when it is cut off, so only
   * this shows it. While Kafka is down for all, all stay ready, because stored tasks still run.
   */
  synchronized void kafkaProbed(boolean reached, boolean reachedByAnother, long nowNanos) {
    if (reached || !reachedByAnother) {
      aloneWithoutKafkaSinceNanos = null;
    } else if (aloneWithoutKafkaSinceNanos == null) {
      aloneWithoutKafkaSinceNanos = nowNanos;
    }
    cutFromKafka =
        aloneWithoutKafkaSinceNanos != null
            && nowNanos - aloneWithoutKafkaSinceNanos >= ALONE_WITHOUT_KAFKA_NANOS;
  }

  void stopped() {
    obstacle = "this instance is out of the cluster";
  }

  /**
   * Works out from the instance's present state whether it is ready.
   *
   * @param assigned the partitions that Kafka has given this instance
   * @param cutOff whether the rest of a cluster of three or more has fallen silent, and still has
   *     partitions
   */
  void update(Message.Presence own, List<Holding> assigned, boolean cutOff) {
    long recovering = assigned.stream().filter(holding -> !holding.serving()).count();
    boolean lostAll =
        !assigned.isEmpty()
            && assigned.stream().allMatch(holding -> holding.phase() == Holding.Phase.UNOWNED);
    loadedOnce = own.consuming() && !lostAll && (loadedOnce || recovering == 0);
    if (own.leaving()) {
      obstacle = "this instance is shutting down";
    } else if (!own.consuming()) {
      obstacle = "this instance has not joined the consumer group yet";
    } else if (lostAll) {
      obstacle = "this instance has lost all its partitions, as when it is cut off from Kafka";
    } else if (!loadedOnce) {
      obstacle = recovering + " of " + assigned.size() + " partitions are recovering";
    } else if (cutFromKafka) {
      obstacle = "this instance cannot reach Kafka, and others can";
    } else {
      obstacle = cutOff ? "this instance hears none of the others" : null;
    }
  }
}
