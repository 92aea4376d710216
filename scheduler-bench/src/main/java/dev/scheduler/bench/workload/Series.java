package dev.scheduler.bench.workload;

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

/** One side's turn: a warm-up, and then workloads one after another on the same servers. */
public final class Series {
  private static final int TENANTS = 1_000;
  private static final int KEYS = 10_000;
  private static final int PACED_PER_SECOND = 500;
  private static final long AHEAD_MILLIS = 3_000;

  private final Side side;
  private final Driver driver;
  private final Method method;
  private final BiConsumer<Workload, Figure> listener;
  private final Map<Workload, Figure> figures = new EnumMap<>(Workload.class);
  private long futureTasks;
  private double storeRate;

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
    faults.addAll(driver.pace(PACED_PER_SECOND, 0, paced, 0).faults());
    return faults;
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
      case LATENESS -> paced(PACED_PER_SECOND, AHEAD_MILLIS);
      case ORDERED -> flow(Staff.FULL, KEYS);
      case FEW_SLOTS -> flow(Staff.FEW_SLOTS, 0);
      case MANY_TENANTS ->
          new Flow(side, method, 0, TENANTS)
              .run(Staff.MANY, 4 * method.leadInSeconds(), method.seconds());
      case POOL_DECISIONS ->
          new Decisions(TENANTS, Staff.MANY).run(method.leadInSeconds(), method.seconds() / 3.0);
      case HALF_RATE -> paced(measure(Workload.END_TO_END).value() / 2, AHEAD_MILLIS);
      case DUE_NOW -> paced(PACED_PER_SECOND, 0);
      case IDLE -> idle();
      case LOADED -> loaded();
      case WAITING, SCHEDULES ->
          throw new IllegalArgumentException(workload + " needs servers of its own");
    };
  }

  private Figure flow(Staff staff, int keys) {
    return new Flow(side, method, keys, 0).run(staff, method.leadInSeconds(), method.seconds());
  }

  private Figure paced(double perSecond, long aheadMillis) {
    Driver.Paced paced =
        driver.pace(perSecond, method.leadInSeconds(), method.seconds(), aheadMillis);
    Verdict verdict = paced.verdict();
    return new Figure(
        verdict.p99Ms(),
        String.format(
            Locale.ROOT,
            "at %,.0f tasks/s: p50 %,.1f ms, worst %,.1f ms",
            perSecond,
            verdict.p50Ms(),
            verdict.worstMs()),
        paced.faults());
  }

  private Figure idle() {
    storeFutureTasks(method.backlog());
    side.workers().begin(Staff.IDLE);
    // The load's last checkpoints and compilations are not part of being idle.
    Time.pause(3.0 * method.leadInSeconds());
    Sample start = Sample.of(side);
    Time.pause(method.seconds());
    Sample window = Sample.of(side).minus(start);
    return new Figure(
        window.cpuPercent(side.schedulerProcess()),
        "of one core: " + window.describeCpuPercent(),
        side.workers().end(0).faults(0));
  }

  private Figure loaded() {
    storeFutureTasks(method.stored());
    return flow(Staff.FULL, 0);
  }

  private void storeFutureTasks(long total) {
    Driver.Load load = driver.store(total - futureTasks, number -> BenchTask.future());
    futureTasks += load.tasks();
    storeRate = load.rate();
    side.loaded();
  }
}
