package dev.scheduler.bench.peer;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Cpu;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.WorkerProcess;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** PostgreSQL, a peer's process, and a producer that stores through the peer's API. */
public final class PeerSide implements Side {
  private final Site site;
  private final Peer peer;
  private final Postgres postgres;
  private final Sql sql;
  private final Peer.Publisher publisher;
  private final WorkerProcess workers;
  private long stored;

  /** Starts it all. */
  public PeerSide(Site site, Peer peer) {
    this.site = site;
    this.peer = peer;
    postgres = new Postgres(site);
    sql = new Sql(site.own(Postgres.pool(postgres.url(), 2)));
    try {
      publisher = peer.setUp(sql.database());
    } catch (Exception e) {
      throw new BenchException("cannot set up " + peer.name(), e);
    }
    workers = new WorkerProcess(site, peer.getClass(), postgres.url());
  }

  @Override
  public String schedulerProcess() {
    return peer.name();
  }

  @Override
  public int maxUnfinished() {
    return peer.maxUnfinished();
  }

  @Override
  public void publish(List<BenchTask> tasks) {
    try {
      publisher.publish(tasks);
    } catch (Exception e) {
      checkAlive();
      throw new BenchException(peer.name() + " did not take a batch", e);
    }
    stored += tasks.size();
  }

  @Override
  public long stored() {
    return stored;
  }

  /** A table that had grown over time would have statistics for the planner. */
  @Override
  public void loaded() {
    sql.execute("analyze");
  }

  @Override
  public boolean clear() {
    sql.execute(peer.clearSql());
    return true;
  }

  @Override
  public WorkerProcess workers() {
    return workers;
  }

  @Override
  public Map<String, Long> cpuMicros() {
    Map<String, Long> cpu = new LinkedHashMap<>();
    cpu.put("PostgreSQL", postgres.cpuMicros());
    cpu.put(schedulerProcess(), workers.cpuMicros());
    cpu.put("producer", Cpu.of(ProcessHandle.current()));
    return cpu;
  }

  @Override
  public void checkAlive() {
    site.checkAlive();
  }
}
