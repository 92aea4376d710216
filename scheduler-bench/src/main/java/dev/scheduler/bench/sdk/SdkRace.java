package dev.scheduler.bench.sdk;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.workload.Figure;
import dev.scheduler.bench.workload.Workload;
import dev.scheduler.client.Task;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * One language's worker and its peer, each with 50 slots and an empty handler. The peer's Redis
 * syncs every write.
 */
public enum SdkRace {
  TYPESCRIPT(Workload.TYPESCRIPT_WORKER, "BullMQ"),
  PYTHON(Workload.PYTHON_WORKER, "Celery");

  private static final Path ROOT =
      Path.of(System.getProperty("scheduler.command", ""))
          .toAbsolutePath()
          .resolve("../..")
          .normalize();

  /** Where bin/bench-sdks puts the peers. */
  private static final Path TOOLS = ROOT.resolve("target/bench-sdks");

  // Each is enough for some tens of seconds.
  private static final long OUR_TASKS = 600_000;
  private static final long BULLMQ_TASKS = 200_000;
  private static final long CELERY_TASKS = 15_000;

  private final Workload workload;
  private final String peer;

  SdkRace(Workload workload, String peer) {
    this.workload = workload;
    this.peer = peer;
  }

  public Workload workload() {
    return workload;
  }

  public String peer() {
    return peer;
  }

  /** Fails if the SDKs and their peers have not been set up. */
  public static void requireTools() {
    if (!Files.exists(TOOLS.resolve("ready"))) {
      throw new BenchException("the SDKs' rows need their peers; run them by bin/bench-sdks");
    }
  }

  public Figure ours(Site site, OurSide side) {
    Base64.Encoder text = Base64.getEncoder();
    byte[] random = new byte[150];
    for (long n = 0; n < OUR_TASKS; n++) {
      ThreadLocalRandom.current().nextBytes(random);
      side.send(
          Task.builder("empty")
              .pool("sdk")
              .payloadJson('"' + text.encodeToString(random) + '"')
              .build());
    }
    Drain.await(site, side::stored, OUR_TASKS);
    ProcessBuilder worker =
        this == PYTHON
            ? python("worker.py")
            : new ProcessBuilder(
                "node", ROOT.resolve("sdks/typescript/bench/worker.js").toString());
    worker.environment().put("SCHEDULER_URL", side.url());
    site.start("worker", worker);
    return Drain.measure(site, OUR_TASKS, side::succeeded, "by the instance's count");
  }

  public Figure theirs(Site site) {
    String port = Site.freePorts(1).get(0).toString();
    site.start(
            "redis",
            new ProcessBuilder(
                program("redis-server"),
                "--bind",
                Site.HOST,
                "--port",
                port,
                "--dir",
                site.folder().toString(),
                "--save",
                "",
                "--appendonly",
                "yes",
                "--appendfsync",
                "always"))
        .awaitOutput("Ready to accept");
    return this == PYTHON
        ? Stream.of("prefork", "threads")
            .map(pool -> celery(site, port, pool))
            .max(Comparator.comparing(Figure::value))
            .orElseThrow()
        : bullMq(site, port);
  }

  private static Figure bullMq(Site site, String port) {
    String script = TOOLS.resolve("bullmq.mjs").toString();
    site.start(
            "fill", new ProcessBuilder("node", script, "fill", port, Long.toString(BULLMQ_TASKS)))
        .awaitSuccess();
    site.start("worker", new ProcessBuilder("node", script, "work", port));
    return Drain.measure(
        site,
        BULLMQ_TASKS,
        () -> ask(site, port, "ZCARD", "bull:bench:completed"),
        "by its set of completed jobs");
  }

  private static Figure celery(Site site, String port, String pool) {
    site.start("fill", python("celery_peer.py", "fill", port, Long.toString(CELERY_TASKS)))
        .awaitSuccess();
    try (Child worker = site.start("worker", python("celery_peer.py", "work", port, pool))) {
      return Drain.measure(
          site,
          CELERY_TASKS,
          () ->
              CELERY_TASKS
                  - ask(
                      site,
                      port,
                      "EVAL",
                      "return redis.call('LLEN', 'celery') + redis.call('HLEN', 'unacked')",
                      "0"),
          "with its best pool, " + pool);
    }
  }

  private static long ask(Site site, String port, String... command) {
    ProcessBuilder cli = new ProcessBuilder(program("redis-cli"), "-h", Site.HOST, "-p", port);
    cli.command().addAll(List.of(command));
    return Long.parseLong(site.start("redis-cli", cli).awaitSuccess().strip());
  }

  private static ProcessBuilder python(String script, String... arguments) {
    ProcessBuilder python =
        new ProcessBuilder(
            program("python"), ROOT.resolve("sdks/python/bench").resolve(script).toString());
    python.command().addAll(List.of(arguments));
    python.environment().put("PYTHONPATH", ROOT.resolve("sdks/python/src").toString());
    return python;
  }

  private static String program(String name) {
    return TOOLS.resolve("env/bin").resolve(name).toString();
  }
}
