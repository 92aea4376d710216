package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "chaos",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description = {
      "Runs three instances under steady load and random faults, then checks the workers' histories for G1 to G7.",
      "Exits with 1 on a violation, or if the service does not heal, and then keeps the logs."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Chaos implements Callable<Integer> {
  private static final int WARM_UP_SECONDS = 20;
  private static final int SHOWN_VIOLATIONS = 20;

  @Spec CommandSpec spec;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides the faults, their targets and their lengths. Default: a random one.")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "How long new faults begin. Default: 5.")
  double minutes = 5;

  @Option(
      names = "--sites",
      paramLabel = "1|3",
      description =
          "With 3, each site has a broker, a Cassandra node and an instance, and whole sites are killed.")
  int sites = 1;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "FAULT",
      description = "Only these, one at a time: ${COMPLETION-CANDIDATES}.")
  List<Fault> only = new ArrayList<>();

  @Option(
      names = "--grow",
      description =
          "With three sites: at the end, adds a broker and a Cassandra node, and reassigns partitions.")
  boolean grow;

  @Option(
      names = "--plant",
      description = "At the end, deletes unread records, which the checker must notice.")
  boolean plant;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Tasks per second, up to 1,000. Default: 100.")
  int rate = 100;

  @Option(names = "--keep", description = "Keeps the logs and data even if all went well.")
  boolean keep;

  public static void main(String[] arguments) {
    // The workers would warn of every fault.
    System.setProperty("worker.log", "ERROR");
    System.exit(
        new CommandLine(new Chaos()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() {
    Set<Fault> possible =
        sites == 1
            ? EnumSet.complementOf(EnumSet.of(Fault.KILL_SITE))
            : EnumSet.of(Fault.KILL_SITE, Fault.KILL, Fault.SIGTERM, Fault.FREEZE);
    if ((sites != 1 && sites != 3) || (grow && sites != 3) || rate < 1 || rate > 1_000) {
      throw new ParameterException(
          spec.commandLine(), "--sites is 1 or 3, --grow needs 3, and --rate is from 1 to 1,000");
    } else if (!possible.containsAll(only)) {
      throw new ParameterException(
          spec.commandLine(), "with --sites " + sites + " the faults are " + possible);
    }
    List<Fault> kinds =
        !only.isEmpty() ? only : sites == 1 ? List.copyOf(possible) : List.of(Fault.KILL_SITE);
    PrintWriter out = spec.commandLine().getOut();
    out.println("Seed " + seed + "; starting the servers and the instances");
    try (Site site = new Site("chaos", keep)) {
      boolean passed = false;
      try {
        passed = run(site, kinds, out);
      } catch (BenchException e) {
        out.println("chaos: " + e.getMessage());
      }
      if (!passed) {
        site.keep();
      }
      return passed ? 0 : 1;
    }
  }

  private boolean run(Site site, List<Fault> kinds, PrintWriter out) {
    Deployment deployment = new Deployment(site, sites);
    Load load = site.own(new Load(deployment, rate));
    Storm storm = new Storm(deployment, load.history, out);
    storm.episode("warm-up", () -> Time.pause(WARM_UP_SECONDS));
    storm.episode("calm", () -> Time.pause(5));
    storm.rage(kinds, only.isEmpty(), minutes, new Random(seed));
    if (grow) {
      storm.grow(sites + 1);
    }
    if (plant) {
      storm.plant();
    }
    load.drain();

    storm.summarize();
    List<String> violations = Checker.check(load.history);
    out.printf(
        Locale.ROOT,
        "%n%d faults, %,d tasks, %,d attempts, %,d cancels: %,d violations%n",
        storm.faults(),
        load.history.sent.size(),
        load.history.runs.size(),
        load.history.cancelled.size(),
        violations.size());
    violations.stream().limit(SHOWN_VIOLATIONS).forEach(out::println);
    return violations.isEmpty();
  }
}
