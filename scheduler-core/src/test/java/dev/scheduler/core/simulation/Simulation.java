package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.pool.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One run: work amid faults, then the demand that all of it ends as it should. */
final class Simulation {
  private static final long FAULTS_MS = 60_000;
  private static final long LONGEST_DRAIN_MS = 300_000;
  private static final long TWO_CHECKPOINTS_MS = 55_000;
  private static final long CLOCKS_DIFFER_MS = 5_000;
  private static final long HOUR_MS = 3_600_000;
  private static final long LATEST_START_MS = 500;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final Workload workload;

  private Simulation(World world) {
    this.world = world;
    timeline = world.timeline();
    cluster = new Cluster(world);
    workload = new Workload(world, cluster);
  }

  /** Returns the world as the run left it, or throws a {@link Violation} that names the seed. */
  static World run(Setup setup, long seed) {
    World world = World.create(setup, seed);
    try {
      new Simulation(world).run();
    } catch (Violation | RuntimeException e) {
      throw new Violation(
          "-Dsimulation.seed=" + seed + " with " + setup + " fails " + e.getMessage(), e);
    }
    return world;
  }

  private void run() {
    ModelWorker.start(world, cluster, "default", 3, null);
    ModelWorker.start(world, cluster, "default", 2, Set.of("report"));
    ModelWorker.start(world, cluster, "pdf", 1 + timeline.upTo(3), null);
    ModelWorker.start(world, cluster, FlowWorkload.NAME, 4, null);
    if (timeline.chance(0.5)) {
      workload.pileUp();
    }
    workload.run();
    workload.loseRecords();
    BulkActions bulk = new BulkActions(world, cluster, workload);
    bulk.start();
    Recurring recurring = new Recurring(world, cluster);
    recurring.start(FAULTS_MS);
    FlowWorkload flows = new FlowWorkload(world, cluster);
    flows.start(FAULTS_MS);
    Growing growing = new Growing(world, cluster);
    growing.start();
    timeline.runFor(FAULTS_MS);
    world.faults().end();
    timeline.runFor(FaultyStore.LATEST_LANDING_MS + 10_000);
    growing.finish();
    bulk.finish();
    flows.finish();
    drain();
    recurring.finish();
    startOnTime();
    new Readback(world, cluster).check();
    cluster.crashAll();
    timeline.runFor(3_000);
    new Readback(world, cluster).check();
    poolsAgree();
    world.limits().checkNames(world);
    if (world.format().newestThroughout()) {
      timeline.runFor(TWO_CHECKPOINTS_MS);
      new Leftovers(world).check();
    }
    timeline.throwIfViolated();
  }

  private void drain() {
    long limitMs = timeline.nowMs() + LONGEST_DRAIN_MS;
    for (Optional<String> left = unfinished(); left.isPresent(); left = unfinished()) {
      timeline.check(timeline.nowMs() < limitMs, "G1, G8: no progress on %s", left.get());
      timeline.runFor(5_000);
    }
    // A dead worker's last poll, and a lost update, are both over by then.
    timeline.runFor(6_000);
  }

  private Optional<String> unfinished() {
    return world
        .model()
        .unsettled()
        .or(
            () ->
                world.model().tasks().stream()
                    .filter(this::unfinished)
                    .findFirst()
                    .map(Task::toString));
  }

  private boolean unfinished(Task task) {
    long soonMs = timeline.nowMs() + HOUR_MS;
    boolean startable =
        task.dueAtMs() < soonMs
            && !task.spec().pool().equals(Workload.UNSTAFFED_POOL)
            && world.model().hasItsKey(task);
    return task.state() == State.RUNNING
        || (task.pending() && (startable || task.spec().expiresAtMs() < soonMs));
  }

  /** G8: whatever is left over holds up no new task. */
  private void startOnTime() {
    List<TaskKey> probes = new ArrayList<>();
    for (long aheadMs : List.of(1_000, 4_000, 40_000)) {
      probes.add(workload.probe(timeline.nowMs() + aheadMs + timeline.upTo(1_000)));
    }
    long sentMs = timeline.nowMs();
    TaskKey dueAtOnce = workload.probe(null);
    drain();
    Task immediate = world.model().get(dueAtOnce);
    timeline.check(
        immediate.spec().runAtMs() <= sentMs + CLOCKS_DIFFER_MS,
        "rule 21: a task that is due at once is put off: %s",
        immediate);
    for (TaskKey key : probes) {
      Task task = world.model().get(key);
      long lateMs = task.history().get(1).atMs() - task.spec().runAtMs();
      timeline.check(
          task.state() == State.SUCCEEDED && lateMs < LATEST_START_MS,
          "G8: %d ms late: %s",
          lateMs,
          task);
    }
  }

  /**
   * A queue that no worker takes from stays on disk. If its due tasks have left, its partition does
   * not know that the next is far ahead, and may go on offering one.
   */
  private long queuesWithNoneDue(String pool) {
    return world.model().tasks().stream()
        .filter(task -> task.pending() && task.spec().pool().equals(pool))
        .filter(task -> !Limits.floods(task.key()) && world.model().hasItsKey(task))
        .collect(
            Collectors.toMap(
                task -> List.of(world.grownHome(task.key()), task.queue()),
                Task::dueAtMs,
                Math::min))
        .values()
        .stream()
        .filter(dueAtMs -> dueAtMs > timeline.nowMs())
        .count();
  }

  private void poolsAgree() {
    timeline.runFor(6_000);
    for (String name : Workload.POOLS) {
      long ready =
          world.model().tasks().stream()
              .filter(task -> task.pending() && task.spec().pool().equals(name))
              .filter(task -> task.dueAtMs() <= timeline.nowMs() && world.model().hasItsKey(task))
              .count();
      long most = ready + (name.equals(Workload.UNSTAFFED_POOL) ? queuesWithNoneDue(name) : 0);
      Pool pool = cluster.newest(world.home(name)).orElseThrow().pool(name).pool;
      timeline.check(
          pool.running() == 0 && pool.ready() <= most && (pool.ready() > 0 || ready == 0),
          "pool %s counts %d running and %d ready, not 0 and %d",
          name,
          pool.running(),
          pool.ready(),
          ready);
    }
  }
}
