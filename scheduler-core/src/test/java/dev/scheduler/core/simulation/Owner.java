package dev.scheduler.core.simulation;

import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.NameLimits;
import dev.scheduler.core.partition.Observer;
import dev.scheduler.core.partition.Outbox;
import dev.scheduler.core.partition.Partition;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.partition.RedrawnException;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.simulation.Faults.Kind;
import dev.scheduler.core.tenant.TenantBook;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A process that has, or believes that it has, one partition and the pools at home there. It steps
 * the partition only after an input and after {@link Partition#idleMs}.
 */
final class Owner implements Outbox, Observer {
  /** What the jobs of a few workers and callers may hold beyond the budget. */
  private static final long HELD_BY_JOBS_BYTES = 72 * 1024;

  private static final long LONGEST_HOLD_MS = 10_000;

  final int id;
  final History.Tenure tenure;
  final GrowthBook growth;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final FaultyStore store;
  private final Feed feed;
  private final Partition partition;
  private final Map<String, PoolHost> pools = new HashMap<>();
  private final Deque<Runnable> heldUp = new ArrayDeque<>();
  private long skewMs;
  private long holdOverAtMs = Long.MAX_VALUE;
  private boolean alive = true;
  private boolean frozen;
  private boolean running;
  private boolean stepQueued;
  private long wakeAtMs = Long.MAX_VALUE;
  private int stepsWithoutRest;
  private long effects;

  Owner(World world, Cluster cluster, int id) {
    this.world = world;
    this.cluster = cluster;
    this.id = id;
    timeline = world.timeline();
    tenure = world.history().begin(id);
    growth = new GrowthBook(world.partitions());
    var unused = growth.refresh(world.store());
    store = new FaultyStore(world, tenure);
    skewMs = world.faults().strikes(Kind.CLOCK_BEHIND) ? -30_000 : 0;
    if (world.faults().strikes(Kind.CLOCK_AHEAD)) {
      runAhead();
    }
    long keepMs = Duration.ofDays(7).toMillis();
    PartitionSettings settings =
        new PartitionSettings(
            "instance-" + timeline.upTo(2),
            world.partitions(),
            2,
            world.setup().memoryBytes(),
            timeline.oneOf(List.of(300, 3_000, 20_000)),
            keepMs,
            keepMs,
            world.format().gate(this::input),
            new NameLimits(Limits.NAMES, Set.of()),
            new TenantBook());
    Partition.Ports ports =
        new Partition.Ports(
            store,
            world.topic(),
            () -> cluster.partitions(growth.count()),
            this,
            this,
            this::input,
            timeline.random);
    partition = new Partition(id, settings, ports, clockMs());
    feed = new Feed(world, id, settings.budget(growth.count()), this::input, partition::receive);
  }

  long clockMs() {
    return timeline.nowMs() + skewMs;
  }

  boolean alive() {
    return alive;
  }

  boolean serving() {
    return alive && running;
  }

  PoolHost pool(String name) {
    return pools.computeIfAbsent(name, first -> new PoolHost(world, cluster, this, name));
  }

  /** Runs work in this process: never once it is dead, and in order after a freeze. */
  void later(long ms, Runnable work) {
    timeline.after(
        ms,
        () -> {
          if (alive && frozen) {
            heldUp.add(work);
          } else if (alive) {
            work.run();
          }
        });
  }

  void moved(int other) {
    later(0, () -> new TreeMap<>(pools).values().forEach(host -> host.moved(other)));
  }

  void topicChanged() {
    if (serving()) {
      feed.fetch();
    }
  }

  void receive(PoolRequest request) {
    input(() -> partition.receive(request));
  }

  <R> void call(
      @Nullable TopicPosition after, Call<R> call, int count, Consumer<R> reply, Runnable refuse) {
    input(
        () -> {
          growth.heardOf(count);
          if (partition.available() && partition.answers(after, call, count)) {
            CompletableFuture<R> answer = new CompletableFuture<>();
            Futures.listen(answer, reply, gone -> {});
            timeline.after(
                Cluster.CALL_TIMEOUT_MS,
                () -> answer.completeExceptionally(new TimeoutException()));
            partition.call(after, call, answer);
          } else {
            refuse.run();
          }
        });
  }

  void die() {
    timeline.trace(this, "dies");
    alive = false;
    partition.close();
    store.cut();
  }

  /** A step that nothing asked for must find nothing to do, or a wake-up was missed. */
  void audit() {
    if (serving() && !frozen && !stepQueued && store.quiet() && timeline.nowMs() < wakeAtMs) {
      long before = effects + store.calls();
      step();
      timeline.check(effects + store.calls() == before, "%s had work but was asleep", this);
    }
  }

  @Override
  public void running(long epoch, TopicPosition position) {
    timeline.trace(this, "runs from " + position + " with a skew of " + skewMs);
    running = true;
    growth.heardOf(partition.count());
    committed(position);
    world.limits().unsettle();
    // The jump counts as time that has passed.
    holdOverAtMs = holdOverAtMs == Long.MAX_VALUE ? holdOverAtMs : timeline.nowMs();
    later(0, this::findEnd);
    later(0, this::sweep);
    cluster.moved(id);
  }

  @Override
  public void read(TopicPosition from) {
    feed.start(from);
  }

  @Override
  public void recordsLost(String report) {
    FakeLog log = world.topic().log(id);
    timeline.check(log.cuts() > 0 || log.start() > 0, "%s reports %s", this, report);
  }

  @Override
  public void consumed(long bytes) {
    feed.consumed(bytes);
  }

  @Override
  public void committed(TopicPosition position) {
    timeline.check(
        world.model().settledBefore(id, position.offset()),
        "G1, rule 1: %s passes records that are not durable, up to %s",
        this,
        position);
    world.topic().log(id).committed(position.offset());
  }

  @Override
  public void toPool(String pool, Update update) {
    timeline.trace(this + " to " + pool, update);
    effects++;
    cluster.toPool(pool, update);
  }

  @Override
  public void happened(Event event, Task task) {
    effects++;
    world.format().written(event == Event.RETIMED || FlowWorkload.owns(task.key()) ? 2 : 1, event);
    tenure.happened(event, task, clockMs(), timeline.nowMs(), timeline.nowMs() >= holdOverAtMs);
  }

  @Override
  public void damaged(String what) {
    timeline.check(tenure.superseded(), "%s finds damage: %s", this, what);
  }

  @Override
  public void repaired(String what) {
    // A fault may hold a report up until the Sweeper has asked twice.
    timeline.check(
        tenure.superseded() || what.contains("had not heard"),
        "%s repairs what is whole: %s",
        this,
        what);
  }

  @Override
  public void recordsExpired(long count) {
    timeline.check(
        world.topic().log(id).start() >= count, "%s reports %d expired records", this, count);
  }

  @Override
  public void clockWentBack(long ms) {
    timeline.trace(this, "corrects " + ms + " ms");
    holdOverAtMs = timeline.nowMs() + LONGEST_HOLD_MS;
  }

  @Override
  public void fetched(long delayMs) {}

  @Override
  public void forwarded() {}

  @Override
  public void rejected(Rejection rejection) {}

  @Override
  public void retrying(Throwable cause) {}

  @Override
  public String toString() {
    return "partition " + id + " at epoch " + tenure.epoch();
  }

  /** The clock is ahead for a while. Then it is set right, or the process is replaced. */
  private void runAhead() {
    skewMs = timeline.oneOf(List.of(20_000, 1_800_000));
    timeline.trace("partition " + id, "has a skew of " + skewMs);
    world.limits().unsettle();
    later(
        timeline.upTo(15_000),
        () -> {
          if (timeline.chance(0.3)) {
            die();
          } else {
            timeline.trace(this, "has its clock set right");
            input(
                () -> {
                  skewMs = 0;
                  partition.setTime(clockMs());
                });
          }
        });
  }

  private void sweep() {
    var unused = growth.refresh(world.store());
    input(partition::audit);
    if (world.faults().sweepsFlows) {
      input(partition::sweep);
    }
    later(1_000 + timeline.upTo(8_000), this::sweep);
  }

  private void findEnd() {
    Futures.listen(
        cluster.catchUp.ends(),
        ends -> input(() -> partition.startAfter(ends.get(id))),
        error -> later(500, this::findEnd));
  }

  private void input(Runnable work) {
    later(
        0,
        () -> {
          stepsWithoutRest = 0;
          partition.setTime(clockMs());
          work.run();
          if (!stepQueued) {
            stepQueued = true;
            later(timeline.upTo(1), this::stepAmidFaults);
          }
        });
  }

  private void stepAmidFaults() {
    Faults faults = world.faults();
    if (faults.strikes(Kind.CRASH)) {
      die();
      return;
    }
    if (faults.strikes(Kind.CLOCK_STEP)) {
      skewMs -= timeline.upTo(10_000);
      timeline.trace(this, "has a skew of " + skewMs);
    }
    if (skewMs <= 0 && faults.strikes(Kind.CLOCK_JUMP)) {
      runAhead();
    }
    step();
    if (!tenure.superseded() && faults.strikes(Kind.USURPER)) {
      cluster.assign(id);
      freeze(timeline.chance(0.5) ? timeline.upTo(25_000) : 0);
    } else if (faults.strikes(Kind.FREEZE)) {
      freeze(timeline.upTo(25_000));
    }
  }

  private void freeze(long ms) {
    timeline.trace(this, "freezes for " + ms);
    frozen = true;
    timeline.after(
        ms,
        () -> {
          frozen = false;
          while (alive && !frozen && !heldUp.isEmpty()) {
            heldUp.remove().run();
          }
        });
  }

  private void step() {
    stepQueued = false;
    partition.setTime(clockMs());
    try {
      partition.step();
    } catch (RedrawnException e) {
      die();
      world.faults().redrawn();
      cluster.assign(id);
      return;
    } catch (RuntimeException e) {
      if (!tenure.superseded()) {
        timeline.fail(this + " fails with " + e, e);
      }
      die();
      return;
    }
    long bytes = partition.memoryBytes();
    timeline.check(
        bytes <= 2 * world.setup().memoryBytes() + HELD_BY_JOBS_BYTES,
        "G8: %s holds %d bytes",
        this,
        bytes);
    long idleMs = Math.min(partition.idleMs(), Duration.ofDays(1).toMillis());
    stepsWithoutRest = idleMs == 0 ? stepsWithoutRest + 1 : 0;
    timeline.check(stepsWithoutRest < 3, "%s is in a busy loop", this);
    long atMs = timeline.nowMs() + idleMs;
    if (atMs < wakeAtMs) {
      wakeAtMs = atMs;
      later(idleMs, () -> wake(atMs));
    }
  }

  private void wake(long atMs) {
    if (atMs == wakeAtMs) {
      wakeAtMs = Long.MAX_VALUE;
      stepAmidFaults();
    }
  }
}
