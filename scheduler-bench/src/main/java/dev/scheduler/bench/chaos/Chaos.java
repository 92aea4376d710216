package dev.scheduler.bench.chaos;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.TaskHistory;
import dev.scheduler.bench.chaos.plant.AgentJar;
import dev.scheduler.bench.chaos.plant.Plant;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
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
      "Runs three instances under steady load and random faults, then checks what the workers saw and what is stored for G1 to G9.",
      "Exits with 1 on a violation, or if the service does not heal, and then keeps the logs.",
      "Exits with 3 if a planted fault is not caught."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Chaos implements Callable<Integer> {
  private static final int WARM_UP_SECONDS = 20;
  private static final int DRAIN_STALL_SECONDS = 45;
  private static final int PLANTED_DRAIN_STALL_SECONDS = 3;
  private static final int PLANT_MISSED = 3;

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

  @Option(names = "--without", split = ",", paramLabel = "FAULT", description = "Leaves these out.")
  List<Fault> without = new ArrayList<>();

  @Option(
      names = "--grow",
      description =
          "With three sites: at the end, adds a broker and a Cassandra node, and reassigns partitions.")
  boolean grow;

  @Option(
      names = "--grow-partitions",
      description =
          "Begins with 8 partitions, and doubles them twice, the second time amid kills. By default the other faults are then kills too.")
  boolean growPartitions;

  @Option(
      names = "--restore",
      description = "Takes a backup halfway, and at the end restores it and checks the result.")
  boolean restore;

  @Option(
      names = "--plant",
      split = ",",
      arity = "0..1",
      fallbackValue = "drop-records",
      paramLabel = "NAME",
      description =
          "Patches faults into the instances, and ends as soon as the checks have caught them: ${COMPLETION-CANDIDATES}.")
  List<Plant> plants = new ArrayList<>();

  @Option(
      names = "--patience",
      paramLabel = "SECONDS",
      description = "How long the service may take to heal after a fault. Default: 180.")
  int patience = 180;

  @Option(
      names = "--read-back",
      paramLabel = "N",
      description =
          "At the end, reads about this many of the tasks that simply ran once, and all others. Default: 30,000.")
  int plainReads = 30_000;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Tasks per second, up to 1,000. Default: 100.")
  int rate = 100;

  @Option(names = "--keep", description = "Keeps the logs and data even if all went well.")
  boolean keep;

  public static void main(String[] arguments) {
    // The reading threads keep their connections, of which the JDK would hold only five.
    System.setProperty("http.maxConnections", "128");
    System.exit(
        new CommandLine(new Chaos()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() {
    List<Fault> kinds = kinds();
    PrintWriter out = spec.commandLine().getOut();
    out.println("Seed " + seed + "; starting the servers and the instances");
    try (Site site = new Site("chaos", keep)) {
      try {
        return run(site, kinds, out);
      } catch (BenchException e) {
        out.println("chaos: " + e.getMessage());
        site.keep();
        return 1;
      } finally {
        // Options such as a flight recording need a clean stop.
        if (System.getenv("JAVA_OPTS") == null) {
          site.killAll();
        }
      }
    }
  }

  /** The kinds of fault that the options ask for. */
  private List<Fault> kinds() {
    Set<Fault> possible =
        sites == 1
            ? EnumSet.complementOf(EnumSet.of(Fault.KILL_SITE))
            : EnumSet.of(Fault.KILL_SITE, Fault.KILL, Fault.SIGTERM, Fault.FREEZE);
    List<Fault> kinds =
        new ArrayList<>(
            !only.isEmpty()
                ? only
                : growPartitions
                    ? Set.of(Fault.KILL)
                    : sites == 1 ? possible : Set.of(Fault.KILL_SITE));
    kinds.removeAll(without);
    if ((sites != 1 && sites != 3) || (grow && sites != 3) || rate < 1 || rate > 1_000) {
      throw usage("--sites is 1 or 3, --grow needs 3, and --rate is from 1 to 1,000");
    } else if ((growPartitions || restore) && (sites != 1 || !plants.isEmpty())) {
      throw usage("--grow-partitions and --restore need one site, and no --plant");
    } else if (growPartitions && kinds.contains(Fault.CUT_TAIL)) {
      throw usage("the checks of cut-tail need partitions that do not grow");
    } else if (patience < 1 || plainReads < 1) {
      throw usage("--patience and --read-back are at least 1");
    } else if (!possible.containsAll(only)) {
      throw usage("with --sites " + sites + " the faults are " + possible);
    } else if (kinds.isEmpty()) {
      throw usage("--without leaves no fault");
    } else if (!plants.isEmpty() && (sites != 1 || !only.isEmpty() || !without.isEmpty())) {
      throw usage("--plant chooses its own faults, and needs one site");
    } else if (plants.isEmpty()
        && kinds.stream().anyMatch(Fault::skewsClock)
        && FakeTime.library().isEmpty()) {
      throw usage(
          "libfaketime is missing, so no clock can be skewed. Install Debian's package libfaketime,"
              + " or give --without clock-ahead,clock-behind");
    }
    return kinds;
  }

  private ParameterException usage(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }

  private int run(Site site, List<Fault> kinds, PrintWriter out) {
    String options = System.getenv().getOrDefault("JAVA_OPTS", "");
    if (!plants.isEmpty()) {
      options += " -javaagent:" + AgentJar.write(plants, site.folder().resolve("plants.jar"));
    }
    History history = new History();
    Deployment deployment =
        new Deployment(site, sites, growPartitions ? Doubling.FOUNDING : Plan.PARTITIONS, options);
    Workers workers = new Workers(site, deployment, history);
    Api api = new Api(deployment);
    Sender sender = site.own(new Sender(deployment, api, history));
    ReadBack readBack = site.own(new ReadBack(api, history));
    Rig rig = new Rig(deployment, workers, new Backlog(sender, api, history), history);
    Load load = site.own(new Load(sender, api, history, rate, new Random(seed)));
    // A planted fault is to be caught by the checks of single tasks.
    FlowLoad flows =
        plants.isEmpty()
            ? site.own(new FlowLoad(deployment, api, history, new Random(seed)))
            : null;
    Lateness lateness = new Lateness(history, out);

    Backup backup = new Backup(deployment, api, history);
    List<String> failures = new ArrayList<>();
    try {
      Storm storm = new Storm(rig, readBack, lateness, patience, out);
      strike(storm, new Doubling(deployment, api, storm, new Random(seed), out), backup, kinds);
    } catch (BenchException e) {
      // What the tasks' histories show may well explain it, so they are still checked.
      out.println("chaos: " + e.getMessage());
      failures.add(String.valueOf(e.getMessage()));
    }
    if (flows != null) {
      flows.close();
    }
    load.stop();
    workers.endLongJobs();
    drain(readBack);
    readStoredState(readBack, history, out).ifPresent(failures::add);
    if (flows != null) {
      try {
        failures.addAll(flows.check(out));
      } catch (BenchException e) {
        failures.add("the flows could not be checked: " + e.getMessage());
      }
    }
    workers.checkHeard();

    if (plants.isEmpty()) {
      lateness.summarize();
    }
    Verdict verdict = new Verdict(history);
    verdict.print(out);
    if (readBack.madeDue() > 0) {
      out.println(
          readBack.madeDue()
              + " tasks were dated by a clock that was ahead, and were made due by a retry");
    }
    if (restore && flows != null && failures.isEmpty() && verdict.clean()) {
      failures.addAll(backup.restore(flows, out));
    }
    failures.forEach(failure -> out.println("Failed: " + failure));
    for (Plant plant : plants) {
      out.println(
          "The planted fault "
              + plant
              + (verdict.caught(plant) ? " was caught" : " was NOT caught"));
    }
    boolean passed = verdict.clean() && failures.isEmpty();
    boolean missed = !plants.stream().allMatch(verdict::caught);
    if (keep || missed || (!passed && plants.isEmpty())) {
      site.keep();
      if (!verdict.clean()) {
        verdict.write(site.folder().resolve("violations.txt"), out);
      }
    }
    return missed ? PLANT_MISSED : passed ? 0 : 1;
  }

  private void strike(Storm storm, Doubling doubling, Backup backup, List<Fault> kinds) {
    if (!plants.isEmpty()) {
      Time.pause(WARM_UP_SECONDS / 2.0);
      storm.expose(plants, minutes, new Random(seed));
      return;
    }
    storm.episode("warm-up", () -> Time.pause(WARM_UP_SECONDS));
    storm.episode("calm", () -> Time.pause(5));
    Random random = new Random(seed);
    long began = System.nanoTime();
    if (growPartitions) {
      doubling.calmly(2 * Doubling.FOUNDING);
    }
    if (growPartitions || restore) {
      storm.rage(kinds, only.isEmpty(), minutes / 2 - Time.secondsSince(began) / 60, random);
    }
    if (growPartitions) {
      doubling.amidKills(4 * Doubling.FOUNDING);
    }
    if (restore) {
      storm.episode("backup", () -> backup.take(storm, random));
    }
    storm.rage(kinds, only.isEmpty(), minutes - Time.secondsSince(began) / 60, random);
    if (grow) {
      storm.grow(sites + 1);
    }
  }

  /** Waits until all tasks have ended, or until none has for long. */
  private void drain(ReadBack readBack) {
    int stallSeconds =
        plants.isEmpty() ? Math.min(patience, DRAIN_STALL_SECONDS) : PLANTED_DRAIN_STALL_SECONDS;
    long fewest = Long.MAX_VALUE;
    for (long movedAt = System.nanoTime();
        fewest > 0 && Time.secondsSince(movedAt) < stallSeconds; ) {
      Time.pause(1);
      long left = readBack.stillToEnd();
      movedAt = left < fewest ? System.nanoTime() : movedAt;
      fewest = Math.min(fewest, left);
    }
  }

  /** Gives the failure if not all could be read. */
  private Optional<String> readStoredState(ReadBack readBack, History history, PrintWriter out) {
    List<TaskHistory> all = List.copyOf(history.tasks());
    double share = (double) plainReads / all.size();
    Random random = new Random(seed);
    List<TaskHistory> chosen =
        all.stream().filter(task -> !task.plain() || random.nextDouble() < share).toList();
    long began = System.nanoTime();
    int unread = readBack.readAll(chosen);
    out.printf(
        Locale.ROOT,
        "Read back %,d of %,d tasks in %.0f s%n",
        chosen.size() - unread,
        all.size(),
        Time.secondsSince(began));
    // The workers' last lines may still be on their way.
    Time.pause(1);
    return unread == 0 ? Optional.empty() : Optional.of("the stored state could not be read");
  }
}
