package dev.scheduler.bench;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.peer.Peer;
import dev.scheduler.bench.peer.PeerSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.sdk.SdkRace;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.workload.Figure;
import dev.scheduler.bench.workload.Flows;
import dev.scheduler.bench.workload.Kind;
import dev.scheduler.bench.workload.Method;
import dev.scheduler.bench.workload.Recurring;
import dev.scheduler.bench.workload.Series;
import dev.scheduler.bench.workload.Waiting;
import dev.scheduler.bench.workload.Workload;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Gives each side its turn, alone on the machine. A side that fails does not stop the next. */
record Run(Method method, boolean keep, Report report) {
  /** One side's turn on new servers. {@code loaded} gets its own, so that its baseline is fresh. */
  static void inTurns(Set<Workload> workloads, Consumer<Set<Workload>> side) {
    Set<Workload> rest = new TreeSet<>(workloads);
    boolean loaded = rest.remove(Workload.LOADED);
    if (!rest.isEmpty()) {
      side.accept(rest);
    }
    if (loaded) {
      side.accept(Set.of(Workload.LOADED));
    }
  }

  void ours(Set<Workload> workloads) {
    withOurSide(
        OurSide.NAME,
        "",
        side -> {
          Series series = warmedUp(OurSide.NAME, side);
          workloads.forEach(series::measure);
          if (workloads.contains(Workload.LOADED)) {
            report.add(new Waiting(side, Kind.FUTURE).measure(method.stored(), series.storeRate()));
          }
        });
  }

  void peer(Peer peer, Set<Workload> workloads) {
    withSite(
        peer.name(),
        site -> {
          Side side = new PeerSide(site, peer);
          List<Integer> counts = peer.threadCounts();
          side.workers().useThreads(counts.isEmpty() ? 0 : counts.get(counts.size() / 2));
          Series series = warmedUp(peer.name(), side);
          if (!counts.isEmpty()) {
            report.progress(
                "  of %s threads, it does best with %d"
                    .formatted(counts, series.chooseThreads(counts)));
          }
          for (Workload workload : workloads) {
            // A peer has no ordering keys, and its best thread count is a few dozen to begin with.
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

  /** Measures schedules or a huge flow, on servers of its own with a small heap. */
  void inSmallHeap(Workload workload) {
    withOurSide(
        workload.toString(),
        Waiting.JVM_OPTIONS,
        side -> {
          report.verified(
              OurSide.NAME, "warm-up", new Series(side, method, (warming, figure) -> {}).warmUp());
          report.add(
              OurSide.NAME,
              workload,
              workload == Workload.SCHEDULES
                  ? new Recurring(side, method.backlog()).run()
                  : new Flows(side, method).huge());
        });
  }

  /** Our turn in a language's row. */
  void sdk(SdkRace race) {
    withSite(
        OurSide.NAME,
        site -> {
          report.progress(OurSide.NAME + ": filling");
          report.add(
              OurSide.NAME, race.workload(), race.ours(site, new OurSide(site, OurSide.NAME, "")));
        });
  }

  void sdkPeer(SdkRace race) {
    withSite(
        race.peer(),
        site -> {
          report.progress(race.peer() + ": filling");
          report.add(race.peer(), race.workload(), race.theirs(site));
        });
  }

  private Series warmedUp(String name, Side side) {
    report.progress(name + ": warming up");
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
