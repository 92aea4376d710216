package dev.scheduler.bench.chaos;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How late tasks started in each episode. Tasks with ordering keys are left out, since they wait
 * for each other on purpose.
 */
final class Lateness {
  /** What fell due just before an episode and had not started belongs to that episode. */
  private static final long JUST_BEFORE = History.SECOND / 2;

  private record Episode(String name, long from, long to) {}

  private final History history;
  private final PrintWriter out;
  private final List<Episode> episodes = new ArrayList<>();

  Lateness(History history, PrintWriter out) {
    this.history = history;
    this.out = out;
  }

  /** Notes an episode that ends now, and gives its worst lateness in seconds. */
  double record(String name, long from) {
    Episode episode = new Episode(name, from, Time.nowMicros());
    episodes.add(episode);
    out.printf(
        Locale.ROOT,
        "  %s: %.0f s, worst lateness so far %.1f s%n",
        name,
        (episode.to() - from) / 1e6,
        worst(episode));
    return worst(episode);
  }

  void summarize() {
    out.printf(
        Locale.ROOT,
        "%n%-18s %6s %16s %16s%n",
        "episode",
        "times",
        "median late, s",
        "worst late, s");
    episodes.stream()
        .collect(Collectors.groupingBy(Episode::name, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, all) -> {
              double[] late = all.stream().mapToDouble(this::worst).sorted().toArray();
              out.printf(
                  Locale.ROOT,
                  "%-18s %6d %16.1f %16.1f%n",
                  name,
                  late.length,
                  late[late.length / 2],
                  late[late.length - 1]);
            });
  }

  private double worst(Episode episode) {
    return history
            .awaited()
            .filter(task -> !task.plan().ordered() && !task.runs().isEmpty())
            .filter(task -> task.due() + JUST_BEFORE >= episode.from())
            .filter(task -> task.due() + JUST_BEFORE < episode.to())
            .mapToLong(task -> task.firstStart() - task.due())
            .reduce(0, Math::max)
        / 1e6;
  }
}
