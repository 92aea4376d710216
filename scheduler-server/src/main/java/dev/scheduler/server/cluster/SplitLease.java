package dev.scheduler.server.cluster;

import akka.actor.ExtendedActorSystem;
import akka.actor.setup.Setup;
import akka.coordination.lease.LeaseSettings;
import akka.coordination.lease.javadsl.Lease;
import dev.scheduler.cassandra.Members;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Decides which side of a split carries on: the one that gets this. Akka makes it by its name in
 * akka.conf.
 */
public final class SplitLease extends Lease {
  private static final Duration LASTS = Duration.ofMinutes(1);

  /**
   * A side that fails to get the lease is put out, so Cassandra is given this long to answer. A
   * minority then gives up, because it may be cut off from Cassandra and hold partitions that
   * others could run. A majority waits for ever. So does a side to which Kafka has given the whole
   * topic, since that shows that there are no others.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /**
   * A side waits this long before it asks for the lease if its instance has no partitions or was
   * fenced on one. It may have lost Kafka too and could then run nothing, so the other side goes
   * first.
   */
  private static final long HANDICAP_MS = 5_000;

  private static final Executor SOON =
      CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS);

  /** Gives the lease its member, which is known only once that has joined. */
  static final class Seat extends Setup {
    record Member(Members members, String id, String cluster, BooleanSupplier inMajority) {
      String lease() {
        return "split " + cluster;
      }
    }

    final CompletableFuture<Member> member = new CompletableFuture<>();
    volatile BooleanSupplier ownsPartitions = () -> false;
    volatile Supplier<CompletableFuture<Boolean>> hasWholeTopic =
        () -> CompletableFuture.completedFuture(false);
  }

  private final LeaseSettings settings;
  private final Seat seat;
  private volatile boolean held;

  public SplitLease(LeaseSettings settings, ExtendedActorSystem system) {
    this.settings = settings;
    seat = system.settings().setup().get(Seat.class).orElseThrow();
  }

  @Override
  public LeaseSettings getSettings() {
    return settings;
  }

  @Override
  public CompletionStage<Boolean> acquire() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Executor start =
        CompletableFuture.delayedExecutor(
            seat.ownsPartitions.getAsBoolean() ? 0 : HANDICAP_MS, TimeUnit.MILLISECONDS);
    return seat.member
        .thenComposeAsync(member -> acquire(member, deadline), start)
        .thenApply(won -> held = won);
  }

  @Override
  public CompletionStage<Boolean> acquire(Consumer<Optional<Throwable>> lost) {
    return acquire();
  }

  @Override
  public CompletionStage<Boolean> release() {
    held = false;
    return seat.member
        .thenCompose(member -> member.members().swap(member.lease(), member.id(), "", LASTS))
        .thenApply(holder -> true);
  }

  @Override
  public boolean checkLease() {
    return held;
  }

  private CompletableFuture<Boolean> acquire(Seat.Member member, long deadline) {
    Members members = member.members();
    return members
        .swap(member.lease(), "", member.id(), LASTS)
        .thenCompose(
            holder ->
                holder.equals(member.id())
                    ? CompletableFuture.completedFuture(holder)
                    : inherit(member, holder))
        .thenApply(member.id()::equals)
        .exceptionallyComposeAsync(
            error ->
                mayWait(member, deadline)
                    .thenCompose(
                        waits ->
                            waits
                                ? acquire(member, deadline)
                                : CompletableFuture.failedFuture(error)),
            SOON);
  }

  private CompletableFuture<Boolean> mayWait(Seat.Member member, long deadline) {
    return System.nanoTime() - deadline < 0 || member.inMajority().getAsBoolean()
        ? CompletableFuture.completedFuture(true)
        : seat.hasWholeTopic.get();
  }

  /** Takes the lease from a holder with no heartbeat, which won an earlier split and then died. */
  private static CompletableFuture<String> inherit(Seat.Member member, String holder) {
    return member
        .members()
        .fresh()
        .thenCompose(
            beats ->
                beats.stream().anyMatch(beat -> beat.id().equals(holder))
                    ? CompletableFuture.completedFuture(holder)
                    : member.members().swap(member.lease(), holder, member.id(), LASTS));
  }
}
