package dev.scheduler.bench.workload;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Verdict;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side's turn: a warm-up, and then workloads one after another on the same servers. */
public final class Series {
  private static final int TENANTS = 1_000;
  private static final int KEYS = 10_000;
  private static final int PACED_PER_SECOND = 500;
  private static final long AHEAD_MILLIS = 3_000;
  private static final double QUIET_CPU_PERCENT = 20;
  private static final int LONGEST_SETTLING_SECONDS = 1_800;

  private final Side side;
  private final Driver driver;
  private final Method method;
  private final BiConsumer<Workload, Figure> listener;
  private final Map<Workload, Figure> figures = new EnumMap<>(Workload.class);
  private long futureTasks;
  private double storeRate;
  private double settledSeconds;
  private Driver.@Nullable Paced ahead;

  /** The listener hears each figure, also one that was measured because another needs it. */
  public Series(Side side, Method method, BiConsumer<Workload, Figure> listener) {
    this.side = side;
    this.driver = new Driver(side);
    this.method = method;
    this.listener = listener;
  }

  /**
   * Runs the loads of {@code endToEnd} and of lateness, and gives what their verification found.
   */
  public List<String> warmUp() {
    int paced = method.warmupSeconds() / 3;
    List<String> faults =
        new ArrayList<>(
            new Flow(side, method, 0, 0)
                .run(Staff.FULL, 0, method.warmupSeconds() - paced)
                .faults());
    faults.addAll(driver.pace(PACED_PER_SECOND, 0, paced / 2.0, 0).faults());
    faults.addAll(driver.pace(PACED_PER_SECOND, 0, paced / 2.0, AHEAD_MILLIS).faults());
    return faults;
  }

  /**
   * Gives a peer the thread count at which it does best in a short {@code endToEnd}, and returns
   * that.
   */
  public int chooseThreads(List<Integer> counts) {
    int best = 0;
    double bestRate = -1;
    for (int count : counts) {
      side.clear();
      side.workers().useThreads(count);
      double rate =
          new Flow(side, method, 0, 0)
              .run(Staff.FULL, method.leadInSeconds() / 2, Math.max(1, method.seconds() / 3))
              .value();
      if (rate > bestRate) {
        best = count;
        bestRate = rate;
      }
    }
    side.workers().useThreads(best);
    return best;
  }

  /** Measures a workload, unless that has been done. */
  public Figure measure(Workload workload) {
    Figure figure = figures.get(workload);
    if (figure == null) {
      figure = run(workload);
      figures.put(workload, figure);
      listener.accept(workload, figure);
    }
    return figure;
  }

  /** The rate at which the last future tasks were stored. */
  public double storeRate() {
    return storeRate;
  }

  private Figure run(Workload workload) {
    // A fresh table spares a peer the dead rows of earlier workloads.
    if (side.clear()) {
      futureTasks = 0;
    }
    return switch (workload) {
      case END_TO_END -> flow(Staff.FULL, 0);
      case BACKLOG -> new Backlog(side, method).run();
      case LATENESS -> lateness(PACED_PER_SECOND, ahead());
      case PACED_CPU ->
          new Figure(
              ahead().window().cpuPercent(),
              "of one core: " + ahead().window().describeCpuPercent(),
              ahead().faults());
      case ORDERED -> flow(Staff.FULL, KEYS);
      case FEW_SLOTS -> flow(Staff.FEW_SLOTS, 0);
      case MANY_TENANTS -> crowd(TENANTS, Staff.MANY);
      case ONLY_TENANTS -> crowd(TENANTS, Staff.FULL);
      case ONLY_WORKERS -> crowd(0, Staff.MANY);
      case GETS -> new Gets((OurSide) side).run(method.leadInSeconds(), method.seconds() / 3.0);
      case POOL_DECISIONS ->
          new Decisions(TENANTS, Staff.MANY).run(method.leadInSeconds(), method.seconds() / 3.0);
      case HALF_RATE -> paced(measure(Workload.END_TO_END).value() / 2, AHEAD_MILLIS);
      case DUE_NOW -> paced(PACED_PER_SECOND, 0);
      case CHILDREN -> new Flows((OurSide) side, method).children();
      case FAN_OUT_SCALING -> new Flows((OurSide) side, method).scaling();
      case CHAIN -> new Flows((OurSide) side, method).chain();
      case IDLE -> idle();
      case LOADED -> loaded();
      case WAITING, SCHEDULES, HUGE_FLOW, TYPESCRIPT_WORKER, PYTHON_WORKER ->
          throw new IllegalArgumentException(workload + " needs servers of its own");
    };
  }

  private Figure flow(Staff staff, int keys) {
    return new Flow(side, method, keys, 0).run(staff, method.leadInSeconds(), method.seconds());
  }

  private Figure crowd(int tenants, Staff staff) {
    return new Flow(side, method, 0, tenants)
        .run(staff, 8 * method.leadInSeconds(), method.seconds());
  }

  /** The one run that gives both the lateness and the CPU at an ordinary rate. */
  private Driver.Paced ahead() {
    if (ahead == null) {
      settle();
      ahead = driver.pace(PACED_PER_SECOND, method.leadInSeconds(), method.seconds(), AHEAD_MILLIS);
    }
    return ahead;
  }

  private Figure paced(double perSecond, long aheadMillis) {
    settle();
    return lateness(
        perSecond, driver.pace(perSecond, method.leadInSeconds(), method.seconds(), aheadMillis));
  }

  private Figure lateness(double perSecond, Driver.Paced paced) {
    Verdict verdict = paced.verdict();
    return new Figure(
        verdict.p99Ms(),
        String.format(
            Locale.ROOT,
            "at %,.0f tasks/s: p50 %,.1f ms, worst %,.1f ms, on %.2f cores, after %.0f s for the servers to settle",
            perSecond,
            verdict.p50Ms(),
            verdict.worstMs(),
            paced.window().cpuPercent() / 100,
            settledSeconds),
        paced.faults());
  }

  private Figure idle() {
    storeFutureTasks(method.backlog());
    side.workers().begin(Staff.IDLE);
    // The load's last checkpoints and compilations are not part of being idle.
    Time.pause(3.0 * method.leadInSeconds());
    settle();
    Sample start = Sample.of(side);
    Time.pause(method.seconds());
    Sample window = Sample.of(side).minus(start);
    return new Figure(
        window.cpuPercent(side.schedulerProcess()),
        "of one core: " + window.describeCpuPercent(),
        side.workers().end(0).faults(0));
  }

  private Figure loaded() {
    Figure fresh = flow(Staff.FULL, 0);
    side.clear();
    storeFutureTasks(method.stored());
    double waited = awaitQuiet(10);
    Figure loaded = flow(Staff.FULL, 0);
    return new Figure(
        loaded.value(),
        String.format(
            Locale.ROOT,
            "%s; %.0f%% of its rate before the load; waited %.0f s for compaction",
            loaded.detail(),
            100 * loaded.value() / fresh.value(),
            waited),
        Stream.concat(fresh.faults().stream(), loaded.faults().stream()).toList());
  }

  /**
   * Waits until the servers have done the work that a load leaves behind, and gives the seconds.
   */
  private double awaitQuiet(int quietSeconds) {
    long began = System.nanoTime();
    while (Time.secondsSince(began) < LONGEST_SETTLING_SECONDS) {
      Sample start = Sample.of(side);
      Time.pause(Math.max(1, quietSeconds));
      if (Sample.of(side).minus(start).cpuPercent() < QUIET_CPU_PERCENT) {
        return Time.secondsSince(began);
      }
    }
    throw new BenchException(
        "the servers were still busy " + LONGEST_SETTLING_SECONDS + " s after the load");
  }

  private void settle() {
    settledSeconds = awaitQuiet(method.leadInSeconds());
  }

  private void storeFutureTasks(long total) {
    Driver.Load load = driver.store(total - futureTasks, number -> BenchTask.future());
    futureTasks += load.tasks();
    storeRate = load.rate();
    side.loaded();
  }
}
