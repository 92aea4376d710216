package dev.scheduler.bench.workload;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** What can be measured, in the order of a run: those that leave many tasks behind come last. */
public enum Workload {
  END_TO_END("endToEnd", Unit.RATE),
  LATENESS("latenessP99Ms", Unit.LATENESS),
  BACKLOG("backlog", Unit.RATE),
  FEW_SLOTS("fewSlots", Unit.RATE),
  DUE_NOW("dueNowP99Ms", Unit.LATENESS),
  PACED_CPU("cpuAt500Percent", Unit.CPU),
  ORDERED("ordered", Unit.RATE),
  MANY_TENANTS("manyTenants", Unit.RATE),
  ONLY_TENANTS("manyTenantsOneWorker", Unit.RATE),
  ONLY_WORKERS("manyWorkersOneTenant", Unit.RATE),
  POOL_DECISIONS("poolDecisions", Unit.RATE),
  HALF_RATE("halfRateP99Ms", Unit.LATENESS),
  GETS("getCpuMicros", Unit.MICROS),
  CHILDREN("children", Unit.RATE),
  FAN_OUT_SCALING("tenfoldChildrenCost", Unit.TIMES),
  CHAIN("chainLinkMs", Unit.LATENESS),
  IDLE("idleCpuPercent", Unit.CPU),
  LOADED("loaded", Unit.RATE),
  WAITING("waiting", Unit.RATE),
  SCHEDULES("schedules", Unit.SECONDS),
  HUGE_FLOW("hugeFlow", Unit.SECONDS),
  TYPESCRIPT_WORKER("typescriptWorker", Unit.RATE),
  PYTHON_WORKER("pythonWorker", Unit.RATE);

  /** What a figure means, and how it is printed. */
  public enum Unit {
    RATE("%,.0f/s"),
    LATENESS("%,.1f ms"),
    CPU("%.1f%%"),
    MICROS("%,.0f us"),
    TIMES("%.1f times"),
    SECONDS("%.1f s");

    private final String format;

    Unit(String format) {
      this.format = format;
    }

    public String print(double value) {
      return String.format(Locale.ROOT, format, value);
    }
  }

  private final String label;
  private final Unit unit;

  Workload(String label, Unit unit) {
    this.label = label;
    this.unit = unit;
  }

  public static Set<Workload> quick() {
    return EnumSet.range(END_TO_END, DUE_NOW);
  }

  public static Set<Workload> standard() {
    return EnumSet.range(END_TO_END, LOADED);
  }

  /** Whether a peer has nothing like it. */
  public boolean oursAlone() {
    return Set.of(
            MANY_TENANTS,
            ONLY_TENANTS,
            ONLY_WORKERS,
            POOL_DECISIONS,
            HALF_RATE,
            GETS,
            CHILDREN,
            FAN_OUT_SCALING,
            CHAIN)
        .contains(this);
  }

  public Unit unit() {
    return unit;
  }

  /** Its name in options, tables and JSON. */
  @Override
  public String toString() {
    return label;
  }
}
