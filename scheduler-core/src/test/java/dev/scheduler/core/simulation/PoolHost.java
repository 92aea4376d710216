package dev.scheduler.core.simulation;

import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.pool.WorkerSession;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Drives one incarnation of a pool and its workers' sessions, as the actors do. */
final class PoolHost implements Pool.Outbox {
  private static final long LEASE_MS = 20_000;

  /** So little that one grant of counted payloads fills it. */
  private static final long PAYLOAD_BYTES = 16 << 10;

  final Pool pool;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final Owner owner;
  private final String name;
  private final int partitions;
  private final Map<String, Slave> slaves = new HashMap<>();

  PoolHost(World world, Cluster cluster, Owner owner, String name) {
    this.world = world;
    this.cluster = cluster;
    this.owner = owner;
    this.name = name;
    timeline = world.timeline();
    partitions = owner.growth.count();
    pool =
        new Pool(
            partitions,
            this,
            new PayloadBudget(PAYLOAD_BYTES).open(this::allocate),
            owner.clockMs());
    pool.dispatch().configure(world.limits().settings(name), world.limits().policy(name));
    tick();
    sweep();
  }

  void moved(int partition) {
    if (partition < partitions) {
      pool.moved(partition, owner.clockMs());
    }
  }

  void update(Update update) {
    pool.update(update, owner.clockMs());
    allocate();
  }

  void poll(Poll poll, Consumer<Poll.Reply> reply) {
    Slave slave = slave(poll.worker());
    pool.dispatch().slots(poll.worker(), poll.slots());
    slave.input(
        () ->
            slave.session.poll(
                Cluster.wired(poll),
                answer -> reply.accept(Cluster.wired(answer)),
                timeline.nowMs()));
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    if (request instanceof PoolRequest.Abandon abandon) {
      ModelWorker worker = cluster.workers.get(abandon.worker());
      abandon.tokens().stream().filter(worker::runs).forEach(world.model().wronged::add);
    }
    cluster.toPartition(partition, new PoolRequest(name, owner.tenure.epoch(), request));
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> changes) {
    Slave slave = slave(worker);
    if (world.faults().strikes(Faults.Kind.NEWS_LOST)) {
      slave.missedNews = true;
    } else {
      slave.input(() -> slave.session.apply(changes, timeline.nowMs()));
    }
  }

  @Override
  public void retire(String worker) {}

  @Override
  public void bind(String worker, String tenant) {}

  private void allocate() {
    owner.later(0, () -> pool.allocate(owner.clockMs()));
  }

  private void tick() {
    pool.tick(owner.clockMs());
    owner.later(1_000, this::tick);
  }

  private void sweep() {
    Map<String, List<RunningAttempt>> attempts = pool.attempts();
    for (Slave slave : slaves.values()) {
      boolean missedNews = slave.missedNews;
      slave.missedNews = false;
      slave.input(
          () -> {
            int repairs =
                slave.session.correct(
                    attempts.getOrDefault(slave.worker, List.of()), timeline.nowMs());
            timeline.check(
                repairs == 0 || missedNews,
                "the session of %s is repaired though it missed nothing",
                slave.worker);
          });
    }
    owner.later(5_000, this::sweep);
  }

  private Slave slave(String worker) {
    return slaves.computeIfAbsent(worker, Slave::new);
  }

  private final class Slave implements WorkerSession.Outbox {
    final String worker;
    final WorkerSession session;
    boolean fencing;
    boolean missedNews;
    long tickAtMs = Long.MAX_VALUE;

    Slave(String worker) {
      this.worker = worker;
      session = new WorkerSession(worker, partitions, LEASE_MS, this, timeline.nowMs());
    }

    @Override
    public void vacancy(Vacancy vacancy) {
      owner.later(
          0,
          () -> {
            if (slaves.containsKey(worker)) {
              pool.dispatch().vacancy(worker, vacancy);
              allocate();
            }
          });
    }

    @Override
    public void toPartition(int partition, PoolRequest.Body request) {
      PoolHost.this.toPartition(partition, request);
    }

    @Override
    public void unloaded(List<Token> tokens) {
      owner.later(0, () -> pool.unloaded(tokens));
    }

    void input(Runnable work) {
      owner.later(0, () -> handle(work));
    }

    private void handle(Runnable work) {
      if (!equals(slaves.get(worker))) {
        return;
      }
      work.run();
      long atMs = session.nextTickMs(timeline.nowMs());
      if (atMs < tickAtMs) {
        tickAtMs = atMs;
        owner.later(Math.max(0, atMs - timeline.nowMs()), () -> handle(() -> tick(atMs)));
      }
    }

    private void tick(long atMs) {
      if (atMs != tickAtMs) {
        return;
      }
      long nowMs = timeline.nowMs();
      tickAtMs = Long.MAX_VALUE;
      session.tick(nowMs);
      timeline.check(session.nextTickMs(nowMs) > nowMs, "the session of %s spins", worker);
      if (session.silent(nowMs) && !session.holdsAttempts()) {
        if (pool.dispatch().forget(worker)) {
          slaves.remove(worker);
        }
      } else if (session.silent(nowMs) && !fencing) {
        fencing = true;
        Futures.listen(
            cluster.partitions().call(world.home(name), null, new Call.Epoch()),
            epoch -> input(() -> fenced(epoch == owner.tenure.epoch())),
            error -> input(() -> fenced(false)));
      }
    }

    private void fenced(boolean stillOurs) {
      fencing = false;
      if (stillOurs) {
        session.declareLost(timeline.nowMs());
      }
    }
  }
}
