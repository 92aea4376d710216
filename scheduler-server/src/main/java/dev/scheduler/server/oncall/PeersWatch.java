package dev.scheduler.server.oncall;

import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.metrics.Timeline;
import dev.scheduler.core.actor.routing.ClusterView;
import dev.scheduler.core.diagnosis.Finding;
import dev.scheduler.core.diagnosis.ServiceFindings;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Follows the other instances: which have fallen silent, what nobody runs, and how their clocks
 * stand.
 */
final class PeersWatch {
  /**
   * A lost instance is reported for this many steps. Its partitions move in seconds, but a person
   * who was alerted should still find it named.
   */
  private static final int LOST_STEPS = 22;

  private static final int UNOWNED_STEPS = 2 * Pace.PATIENCE_STEPS;
  private static final long SKEW_MS = 1_000;

  private final String instance;
  private final Pace pace;
  private final Timeline timeline;
  private final Clock clock;

  /** For each lost instance's name, how many steps it has been silent or gone. */
  private final Map<String, Integer> lost = new TreeMap<>();

  private volatile Map<String, Long> aheadMs = Map.of();
  private List<Integer> unowned = List.of();
  private int unownedSteps;
  private int outsideSteps;
  private long steps;

  PeersWatch(String instance, Pace pace, Timeline timeline, Clock clock) {
    this.instance = instance;
    this.pace = pace;
    this.timeline = timeline;
    this.clock = clock;
  }

  /** A step in which this instance is out of the cluster, and so cannot judge the others. */
  void outside() {
    outsideSteps++;
    unownedSteps = 0;
    lost.clear();
    aheadMs = Map.of();
  }

  void step(Actors actors, ClusterView view) {
    outsideSteps = 0;
    List<String> up =
        view.instances().stream()
            .filter(other -> other.state().equals("up"))
            .map(ClusterView.Instance::name)
            .toList();
    List<String> silent = actors.silent();
    silent.forEach(name -> lost.putIfAbsent(name, 0));
    lost.keySet().removeAll(up);
    lost.replaceAll((name, count) -> count + 1);
    lost.entrySet().removeIf(one -> one.getValue() > LOST_STEPS && !silent.contains(one.getKey()));
    // Every instance sees a loss, and only the first in the list records it. It waits two steps,
    // because after a freeze of its own all others seem silent for one.
    if (up.indexOf(instance) == 0) {
      lost.forEach(
          (name, count) -> {
            if (count == 2) {
              timeline.add("instance-lost", name, "");
            }
          });
    }
    unowned =
        view.partitions().stream()
            .filter(
                partition ->
                    partition.owner() == null || partition.phase() == Holding.Phase.RECOVERING)
            .map(ClusterView.Partition::id)
            .toList();
    unownedSteps = unowned.isEmpty() ? 0 : unownedSteps + 1;
    if (steps++ % Pace.PATIENCE_STEPS == 0) {
      compareClocks(actors.directory());
    }
  }

  Stream<Finding> findings(ServiceFindings rules) {
    return Stream.of(
            lost.entrySet().stream()
                .filter(one -> one.getValue() > 1)
                .map(one -> rules.lost(one.getKey(), one.getValue() * pace.stepMs())),
            Stream.ofNullable(
                unownedSteps > UNOWNED_STEPS
                    ? rules.unowned(unowned, unownedSteps * pace.stepMs())
                    : null),
            Stream.ofNullable(
                outsideSteps > Pace.PATIENCE_STEPS
                    ? rules.outside(outsideSteps * pace.stepMs())
                    : null),
            aheadMs.entrySet().stream()
                .map(other -> rules.clockSkew(other.getKey(), other.getValue())))
        .flatMap(some -> some);
  }

  /**
   * The least offset of another instance's clock: how far its time lies outside the interval from
   * our question to its answer.
   */
  static long leastOffsetMs(long askedMs, long theirMs, long answeredMs) {
    return theirMs - Math.max(askedMs, Math.min(theirMs, answeredMs));
  }

  private void compareClocks(Directory directory) {
    long askedMs = clock.millis();
    Futures.listen(
        directory.askOthers(new Question.Time()),
        times -> {
          Map<String, Long> offsets = new TreeMap<>();
          times.forEach(offsets::putAll);
          offsets.replaceAll((name, theirMs) -> leastOffsetMs(askedMs, theirMs, clock.millis()));
          offsets.values().removeIf(ms -> Math.abs(ms) < SKEW_MS);
          aheadMs = offsets;
        },
        error -> {});
  }
}
