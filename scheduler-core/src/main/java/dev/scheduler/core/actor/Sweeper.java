package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.javadsl.Behaviors;
import java.util.List;

/**
 * Has each actor say again how it stands, so that whoever missed a message catches up, and has a
 * few partitions in turn check themselves against the database. The owning actor repairs and
 * counts.
 *
 * <p>Messages between two actors keep their order. So a repeated state differs from what its
 * receiver knows only if one was lost, and without faults nothing is repaired.
 */
final class Sweeper {
  private static final int AUDITS_PER_SWEEP = 4;

  record Sweep() {}

  private final LocalActors local;
  private int audited;

  private Sweeper(LocalActors local) {
    this.local = local;
  }

  static Behavior<Sweep> create(Environment environment, LocalActors local) {
    return environment
        .supervision()
        .supervise(
            "Sweeper",
            environment.meters(),
            Behaviors.<Sweep>withTimers(
                timers -> {
                  timers.startTimerWithFixedDelay(new Sweep(), environment.sweepEvery());
                  Sweeper sweeper = new Sweeper(local);
                  return Behaviors.receiveMessage(
                      environment
                              .meters()
                              .actorLog()
                              .<Sweep>around(
                                  "Guardian/Sweeper",
                                  sweep -> {
                                    sweeper.sweep();
                                    return Behaviors.same();
                                  },
                                  sweep -> List.of())
                          ::apply);
                }));
  }

  private void sweep() {
    local.toIntake(new IntakeActor.Sweep());
    local.pools.values().forEach(pool -> pool.tell(PoolActor.Signal.SWEEP));
    List<ActorRef<PartitionActor.Command>> partitions = List.copyOf(local.partitions.values());
    partitions.forEach(partition -> partition.tell(PartitionActor.Signal.SWEEP));
    for (int left = Math.min(AUDITS_PER_SWEEP, partitions.size()); left > 0; left--) {
      audited = (audited + 1) % partitions.size();
      partitions.get(audited).tell(PartitionActor.Signal.AUDIT);
    }
  }
}
