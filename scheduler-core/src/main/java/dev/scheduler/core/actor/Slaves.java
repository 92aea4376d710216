package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import akka.actor.typed.ActorRef;
import akka.actor.typed.javadsl.ActorContext;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.Poll;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pool's Slave actors, and what each has last said of its worker. */
final class Slaves {
  /** A Slave may fail on one worker's input. With more failures than this, the pool restarts. */
  static final int FAILURES_PER_PERIOD = 20;

  static final class Slave {
    final ActorRef<SlaveActor.Command> actor;
    @Nullable Poll last;
    Attendance attendance = Attendance.SILENT;
    int slots;

    private Slave(ActorRef<SlaveActor.Command> actor) {
      this.actor = actor;
    }
  }

  private final ActorContext<PoolActor.Command> context;
  private final PoolContext home;
  private final LongSupplier leaseMs;
  private final long periodNanos;
  private final Map<String, Slave> slaves = new HashMap<>();
  private final Deque<Long> failedAtNanos = new ArrayDeque<>();
  private long spawned;

  Slaves(ActorContext<PoolActor.Command> context, PoolContext home, LongSupplier leaseMs) {
    this.context = context;
    this.home = home;
    this.leaseMs = leaseMs;
    periodNanos = home.environment().supervision().period().toNanos();
  }

  /** A worker's Slave, which is started if there is none. */
  Slave of(String worker) {
    return slaves.computeIfAbsent(
        worker,
        any -> {
          ActorRef<SlaveActor.Command> actor =
              context.spawn(
                  SlaveActor.create(worker, leaseMs.getAsLong(), home),
                  "Slave-" + worker + "~" + ++spawned);
          context.watchWith(actor, new PoolActor.SlaveFailed(worker));
          return new Slave(actor);
        });
  }

  @Nullable Slave find(String worker) {
    return slaves.get(worker);
  }

  int count() {
    return slaves.size();
  }

  void forEach(BiConsumer<String, Slave> action) {
    slaves.forEach(action);
  }

  void tellAll(SlaveActor.Command command) {
    slaves.values().forEach(slave -> slave.actor.tell(command));
  }

  Set<String> named(Attendance attendance) {
    return slaves.entrySet().stream()
        .filter(slave -> slave.getValue().attendance == attendance)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  void stop(String worker) {
    ActorRef<SlaveActor.Command> actor = requireNonNull(slaves.remove(worker)).actor;
    context.unwatch(actor);
    context.stop(actor);
  }

  /** Forgets a Slave that has failed, and fails the pool if too many have. */
  void failed(String worker) {
    slaves.remove(worker);
    home.environment().meters().restarted("Slave-" + worker);
    long now = System.nanoTime();
    failedAtNanos.removeIf(at -> now - at > periodNanos);
    failedAtNanos.add(now);
    if (failedAtNanos.size() > FAILURES_PER_PERIOD) {
      throw new IllegalStateException("the Slaves of pool " + home.name() + " keep failing");
    }
  }
}
