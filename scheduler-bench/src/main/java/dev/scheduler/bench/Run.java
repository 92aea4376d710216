package dev.scheduler.bench;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.peer.Peer;
import dev.scheduler.bench.peer.PeerSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.workload.Figure;
import dev.scheduler.bench.workload.Kind;
import dev.scheduler.bench.workload.Method;
import dev.scheduler.bench.workload.Recurring;
import dev.scheduler.bench.workload.Series;
import dev.scheduler.bench.workload.Waiting;
import dev.scheduler.bench.workload.Workload;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Gives each side its turn, alone on the machine. A side that fails does not stop the next. */
record Run(Method method, boolean keep, Report report) {
  void ours(Set<Workload> workloads) {
    report.progress(OurSide.NAME + ": starting and warming up");
    withOurSide(
        OurSide.NAME,
        "",
        side -> {
          Series series = warmedUp(OurSide.NAME, side);
          if (workloads.contains(Workload.LOADED) || workloads.contains(Workload.MANY_TENANTS)) {
            // Its target is a share of this one, which must be measured before the load.
            series.measure(Workload.END_TO_END);
          }
          workloads.forEach(series::measure);
          if (workloads.contains(Workload.LOADED)) {
            report.add(new Waiting(side, Kind.FUTURE).measure(method.stored(), series.storeRate()));
          }
        });
  }

  void peer(Peer peer, Set<Workload> workloads) {
    if (workloads.isEmpty() || Site.exiting()) {
      return;
    }
    report.progress(peer.name() + ": starting and warming up");
    withSite(
        peer.name(),
        site -> {
          Series series = warmedUp(peer.name(), new PeerSide(site, peer));
          for (Workload workload : workloads) {
            // A peer has no ordering keys, and no more slots than these to begin with.
            if (workload == Workload.ORDERED || workload == Workload.FEW_SLOTS) {
              Figure same = series.measure(Workload.END_TO_END);
              report.add(
                  peer.name(),
                  workload,
                  new Figure(same.value(), "its endToEnd rate", same.faults()));
            } else {
              series.measure(workload);
            }
          }
        });
  }

  void waiting(Kind kind, List<Long> sizes) {
    withOurSide(
        "waiting-" + kind,
        Waiting.JVM_OPTIONS,
        side -> {
          Waiting waiting = new Waiting(side, kind);
          sizes.forEach(size -> report.add(waiting.growTo(size)));
        });
  }

  void schedules() {
    withOurSide(
        "schedules",
        Waiting.JVM_OPTIONS,
        side -> {
          report.verified(
              OurSide.NAME, "warm-up", new Series(side, method, (workload, figure) -> {}).warmUp());
          report.add(OurSide.NAME, Workload.SCHEDULES, new Recurring(side, method.backlog()).run());
        });
  }

  private Series warmedUp(String name, Side side) {
    Series series =
        new Series(side, method, (workload, figure) -> report.add(name, workload, figure));
    report.verified(name, "warm-up", series.warmUp());
    return series;
  }

  private void withOurSide(String name, String jvmOptions, Consumer<OurSide> turn) {
    withSite(name, site -> turn.accept(new OurSide(site, name, jvmOptions)));
  }

  private void withSite(String name, Consumer<Site> turn) {
    if (Site.exiting()) {
      return;
    }
    try (Site site = new Site(name, keep)) {
      turn.accept(site);
    } catch (RuntimeException e) {
      if (!Site.exiting()) {
        report.fail(
            name, e instanceof BenchException ? String.valueOf(e.getMessage()) : e.toString());
      }
    }
  }
}
