package dev.scheduler.bench;

import dev.scheduler.bench.peer.DbSchedulerPeer;
import dev.scheduler.bench.peer.JobRunrPeer;
import dev.scheduler.bench.peer.Postgres;
import dev.scheduler.bench.peer.QuartzPeer;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.sdk.SdkRace;
import dev.scheduler.bench.worker.Tally;
import dev.scheduler.bench.workload.Kind;
import dev.scheduler.bench.workload.Method;
import dev.scheduler.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of {@code bin/bench}. */
@Command(
    name = "bench",
    sortOptions = false,
    usageHelpWidth = 100,
    description = "Starts real servers and measures the scheduler and its peers, in turns.",
    footer = {
      "",
      "Workloads:",
      "  endToEnd        Tasks/s, publishing and working at once",
      "  latenessP99Ms   At 500 tasks/s, each due 3 s ahead",
      "  backlog         Tasks/s from a million stored tasks due at one instant",
      "  fewSlots        As endToEnd, with 50 slots",
      "  dueNowP99Ms     From publish to start for tasks due now, at 500 tasks/s",
      "  cpuAt500Percent All of a side's processes during latenessP99Ms",
      "  ordered         As endToEnd, over 10,000 ordering keys",
      "  manyTenants     As endToEnd, with 1,000 tenants and 1,000 workers of 8 slots",
      "  manyTenantsOneWorker, manyWorkersOneTenant   Each half of that by itself",
      "  poolDecisions   Grants/s of one Pool's rules alone, for as many tenants and workers",
      "  halfRateP99Ms   Lateness at half of our endToEnd rate",
      "  getCpuMicros    All our processes, for a get by id with no ordering key",
      "  children        Tasks/s among the children of flows of 10,000",
      "  tenfoldChildrenCost   CPU of a flow of 10,000 children over that of one of 1,000",
      "  chainLinkMs     From one start to the next, in chains of 100 dependent tasks",
      "  idleCpuPercent   The instance, with 100 idle workers and a million future tasks",
      "  loaded          As endToEnd, with 10 million tasks stored and compacted",
      "  waiting         Heap and recovery time by backlog, in a 512 MiB heap. Only with --only",
      "  schedules       Of a million schedules, the time to start 100,000 that share an instant. The same",
      "  hugeFlow        The time of one flow of 100 by 10,000 tasks. The same",
      "  typescriptWorker, pythonWorker   Tasks/s of those SDKs beside BullMQ and Celery. By bin/bench-sdks",
      "",
      "JAVA_OPTS goes to the instance, and WORKER_JAVA_OPTS to each side's worker process.",
      "POSTGRES_BIN names the folder of PostgreSQL's programs, if they are not Debian's.",
      "The status is 1 if a run failed or could not be verified."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Main implements Callable<Integer> {
  private static final List<String> TUNING_VARIABLES =
      List.of(
          "JAVA_OPTS",
          "WORKER_JAVA_OPTS",
          "JAVA_TOOL_OPTIONS",
          "JDK_JAVA_OPTIONS",
          "_JAVA_OPTIONS",
          "SCHEDULER_CONFIG",
          "SCHEDULER_PARTITIONS");

  /** Which peers take part. */
  enum Peers {
    NONE,
    DB_SCHEDULER,
    ALL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  @Spec CommandSpec spec;

  @Option(names = "--quick", description = "Runs only the first five workloads, once each.")
  boolean quick;

  @Option(
      names = "--only",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "WORKLOAD",
      description = "Runs only these, and any that they are measured against.")
  List<Workload> only = new ArrayList<>();

  @Option(
      names = "--peers",
      paramLabel = "none|db-scheduler|all",
      description =
          "all adds Quartz and JobRunr, for the first five workloads. Default: ${DEFAULT-VALUE}.")
  Peers peers = Peers.DB_SCHEDULER;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description =
          "How many turns each side gets. The table has the medians. Default: 3, or 1 with --quick.")
  @Nullable Integer rounds;

  @Option(names = "--json", paramLabel = "FILE", description = "Also writes the figures there.")
  @Nullable Path json;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "The length of a measurement. Default: ${DEFAULT-VALUE}.")
  int seconds = Method.STANDARD.seconds();

  @Option(
      names = "--warmup",
      paramLabel = "N",
      description = "Seconds of load before a side's first workload. Default: ${DEFAULT-VALUE}.")
  int warmup = Method.STANDARD.warmupSeconds();

  @Option(
      names = "--backlog",
      paramLabel = "N",
      description = "The size of backlog, idleCpuPercent and schedules. Default: ${DEFAULT-VALUE}.")
  long backlog = Method.STANDARD.backlog();

  @Option(
      names = "--stored",
      paramLabel = "N",
      description = "The tasks stored before loaded. Default: ${DEFAULT-VALUE}.")
  long stored = Method.STANDARD.stored();

  @Option(
      names = "--unfinished",
      paramLabel = "N",
      description =
          "How far a producer may get ahead of the workers. Default: each side's own bound.")
  int unfinished = Method.STANDARD.unfinished();

  @Option(
      names = "--kinds",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "KIND",
      defaultValue = "future,overdue,stuck,keys,tenants",
      description = "The backlogs of waiting. Default: ${DEFAULT-VALUE}.")
  List<Kind> kinds;

  @Option(
      names = "--sizes",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "N",
      defaultValue = "1000000,10000000",
      description = "The sizes that waiting grows to. Default: ${DEFAULT-VALUE}.")
  List<Long> sizes;

  @Option(names = "--keep", description = "Keeps the temporary folders, with all logs and data.")
  boolean keep;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] arguments) {
    // The JDK keeps five idle connections by default, and many threads save schedules.
    System.setProperty("http.maxConnections", "4000");
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (e, arguments) -> {
              e.getCommandLine().getErr().println("bench: " + e.getMessage() + "; see --help");
              return ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (e, command, parsed) -> {
              command
                  .getErr()
                  .println("bench: " + (e instanceof BenchException ? e.getMessage() : e));
              return ExitCode.SOFTWARE;
            });
  }

  @Override
  public Integer call() throws IOException {
    checkOptions();
    Method method = new Method(seconds, warmup, backlog, stored, unfinished);
    List<String> departures = new ArrayList<>(method.departures());
    int usualRounds = quick ? 1 : 3;
    int turns = rounds == null ? usualRounds : rounds;
    if (turns < usualRounds) {
      departures.add("--rounds " + turns);
    }
    TUNING_VARIABLES.stream()
        .filter(name -> !System.getenv().getOrDefault(name, "").isBlank())
        .forEach(name -> departures.add(name + " is set"));
    Set<Workload> workloads =
        quick ? Workload.quick() : only.isEmpty() ? Workload.standard() : EnumSet.copyOf(only);
    boolean waiting = workloads.remove(Workload.WAITING);
    List<Workload> inSmallHeap =
        Stream.of(Workload.SCHEDULES, Workload.HUGE_FLOW).filter(workloads::contains).toList();
    workloads.removeAll(inSmallHeap);
    List<SdkRace> races =
        Stream.of(SdkRace.values()).filter(race -> workloads.remove(race.workload())).toList();
    if (!races.isEmpty()) {
      SdkRace.requireTools();
    }
    Set<Workload> compared =
        peers == Peers.NONE ? EnumSet.noneOf(Workload.class) : EnumSet.copyOf(workloads);
    compared.removeIf(Workload::oursAlone);
    if (!compared.isEmpty()) {
      // Fails now, not after our own turn.
      Postgres.programs();
    }
    Report report = new Report(spec.commandLine().getOut(), departures);
    Run run = new Run(method, keep, report);
    report.progress(
        "%d cores, Java %s, %s %s"
            .formatted(
                Runtime.getRuntime().availableProcessors(),
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch")));
    List<Runnable> sides = new ArrayList<>();
    sides.add(() -> Run.inTurns(workloads, run::ours));
    sides.add(() -> Run.inTurns(compared, some -> run.peer(new DbSchedulerPeer(), some)));
    if (peers == Peers.ALL) {
      Set<Workload> first = Workload.quick();
      first.retainAll(compared);
      sides.add(() -> Run.inTurns(first, some -> run.peer(new QuartzPeer(), some)));
      sides.add(() -> Run.inTurns(first, some -> run.peer(new JobRunrPeer(), some)));
    }
    for (SdkRace race : races) {
      sides.add(() -> run.sdk(race));
      if (peers != Peers.NONE) {
        sides.add(() -> run.sdkPeer(race));
      }
    }
    for (int round = 0; round < turns; round++) {
      sides.forEach(Runnable::run);
      // The machine's speed drifts, so no side always goes first.
      Collections.reverse(sides);
    }
    if (waiting) {
      kinds.forEach(kind -> run.waiting(kind, sizes.stream().sorted().distinct().toList()));
    }
    inSmallHeap.forEach(run::inSmallHeap);
    if (Site.exiting()) {
      return ExitCode.SOFTWARE;
    }
    report.printSummary();
    if (json != null) {
      Files.writeString(json, report.json());
    }
    return report.failed() ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private void checkOptions() {
    require(!quick || only.isEmpty(), "give --quick or --only, not both");
    require(rounds == null || rounds > 0, "--rounds must be at least 1");
    require(seconds > 0, "--seconds must be at least 1");
    require(warmup >= 0, "--warmup must not be negative");
    require(
        backlog > 0 && backlog <= Tally.MAX_TASKS,
        "--backlog must be from 1 to " + Tally.MAX_TASKS);
    require(stored >= 0, "--stored must not be negative");
    require(unfinished >= 0, "--unfinished must not be negative");
    require(sizes.stream().allMatch(size -> size > 0), "each of --sizes must be at least 1");
    if (json != null) {
      Path file = json.toAbsolutePath();
      Path folder = file.resolveSibling(".");
      require(
          !Files.isDirectory(file) && Files.isWritable(Files.exists(file) ? file : folder),
          "--json cannot write " + json);
    }
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
