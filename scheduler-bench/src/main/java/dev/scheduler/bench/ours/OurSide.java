package dev.scheduler.bench.ours;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Cpu;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.WorkerProcess;
import dev.scheduler.client.KafkaTaskProducer;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Kafka, Cassandra, one instance with default settings, an SDK producer and SDK workers. */
public final class OurSide implements Side {
  public static final String NAME = "scheduler";

  private static final int KEPT_IDS = 10_000;
  private static final String READY = "ready: ";
  private static final Pattern SCHEDULED = eventCount("scheduled");
  private static final Pattern SUCCEEDED = eventCount("succeeded");
  private static final Pattern LIVE_BYTES = Pattern.compile("(?m)^Total +\\d+ +(\\d+)$");

  private final Site site;
  private final String url;
  private final ProcessBuilder server;
  private final ProcessHandle kafka;
  private final ProcessHandle cassandra;
  private final KafkaTaskProducer producer;
  private final WorkerProcess workers;
  private volatile @Nullable Throwable sendFailure;
  private Child instance;
  private final Deque<String> latestIds = new ArrayDeque<>();

  /**
   * Starts it all.
   *
   * @param name the service's name
   * @param jvmOptions for the instance, before those of {@code JAVA_OPTS}
   */
  public OurSide(Site site, String name, String jvmOptions) {
    this.site = site;
    List<String> ports = Site.freePorts(3).stream().map(String::valueOf).toList();
    Path data = site.folder().resolve("infra");
    site.start(
            "infra",
            Site.scheduler(
                "",
                "infra",
                "--data",
                data.toString(),
                "--kafka-port",
                ports.get(0),
                "--cassandra-port",
                ports.get(1)))
        .awaitOutput(READY);
    kafka = process(data.resolve("kafka.pid"));
    cassandra = process(data.resolve("cassandra.pid"));
    String broker = Site.HOST + ":" + ports.get(0);
    url = "http://" + Site.HOST + ":" + ports.get(2);
    server =
        Site.scheduler(
            jvmOptions + " " + System.getenv().getOrDefault("JAVA_OPTS", ""),
            "server",
            "--name",
            name,
            "--port",
            ports.get(2),
            "--kafka",
            broker,
            "--cassandra",
            Site.HOST + ":" + ports.get(1));
    instance = site.start("instance", server);
    instance.awaitOutput(READY);
    workers = new WorkerProcess(site, OurWorker.class, url);
    producer = KafkaTaskProducer.builder(broker).name(name).build();
    site.own(this::disconnect);
  }

  @Override
  public String schedulerProcess() {
    return "instance";
  }

  @Override
  public int maxUnfinished() {
    return 30_000;
  }

  @Override
  public void publish(List<BenchTask> tasks) {
    tasks.forEach(task -> send(OurWorker.TYPE, task));
  }

  /** Publishes a task that fails, and then holds its ordering key for a day. */
  public void publishStuck(BenchTask task) {
    send(OurWorker.STUCK_TYPE, task);
  }

  public SchedulerClient client() {
    return SchedulerClient.builder(url).build();
  }

  /** A parent whose descendants the workers count as the tasks with so many numbers from one on. */
  public static Task fan(long first, long count) {
    return Task.builder(OurWorker.FAN_TYPE).payload(new OurWorker.Fan(first, count)).build();
  }

  /** The ids of the last tasks that were published. */
  public List<String> latestIds() {
    return List.copyOf(latestIds);
  }

  /** A schedule's task that the workers count as this one. */
  public static Task.Builder template(BenchTask task) {
    return Task.builder(OurWorker.TYPE).payloadJson(new String(task.payload(), ISO_8859_1));
  }

  @Override
  public long stored() {
    return metric(SCHEDULED);
  }

  public long succeeded() {
    return metric(SUCCEEDED);
  }

  public String url() {
    return url;
  }

  private static Pattern eventCount(String event) {
    return Pattern.compile(
        "(?m)^scheduler_task_events_total\\{.*event=\"" + event + "\".*} (\\S+)$");
  }

  private long metric(Pattern line) {
    try (InputStream metrics = URI.create(url + "/metrics").toURL().openStream()) {
      return number(line, new String(metrics.readAllBytes(), UTF_8), "/metrics");
    } catch (IOException e) {
      checkAlive();
      throw new BenchException("cannot read the instance's metrics", e);
    }
  }

  @Override
  public WorkerProcess workers() {
    return workers;
  }

  @Override
  public Map<String, Long> cpuMicros() {
    Map<String, Long> cpu = new LinkedHashMap<>();
    cpu.put("Kafka", Cpu.of(kafka));
    cpu.put("Cassandra", Cpu.of(cassandra));
    cpu.put(schedulerProcess(), instance.cpuMicros());
    cpu.put("producer", Cpu.of(ProcessHandle.current()));
    cpu.put("worker", workers.cpuMicros());
    return cpu;
  }

  @Override
  public void checkAlive() {
    site.checkAlive();
    if (!kafka.isAlive() || !cassandra.isAlive()) {
      throw new BenchException(
          (kafka.isAlive() ? "Cassandra" : "Kafka") + " has ended; --keep keeps its log");
    }
    Throwable failure = sendFailure;
    if (failure != null) {
      throw new BenchException("Kafka did not take a task", failure);
    }
  }

  /** The instance's heap in use after a full collection, which a class histogram begins with. */
  public long liveHeapBytes() {
    ProcessBuilder jcmd =
        new ProcessBuilder(
            Site.jdkTool("jcmd"), Long.toString(instance.process().pid()), "GC.class_histogram");
    return number(LIVE_BYTES, site.start("jcmd", jcmd).awaitSuccess(), "the class histogram");
  }

  public void killInstance() {
    instance.kill();
  }

  /** Starts another instance in place of a killed one, and does not wait for it. */
  public void startInstance() {
    instance = site.start("instance", server);
  }

  public boolean instanceReady() {
    return instance.hasPrinted(READY);
  }

  /** Closing waits for unsent tasks, which takes minutes if the broker is gone. */
  private void disconnect() {
    CompletableFuture.runAsync(producer::close).completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
  }

  private void send(String type, BenchTask task) {
    String id = BenchTask.randomId().toString();
    latestIds.add(id);
    if (latestIds.size() > KEPT_IDS) {
      latestIds.remove();
    }
    Task.Builder builder =
        Task.builder(type).id(id).payloadJson(new String(task.payload(), ISO_8859_1));
    if (task.timed()) {
      builder.runAt(task.due());
    }
    Optional.ofNullable(task.orderingKey()).ifPresent(builder::orderingKey);
    Optional.ofNullable(task.tenant()).ifPresent(builder::tenant);
    Optional.ofNullable(task.pool()).ifPresent(builder::pool);
    Optional.ofNullable(task.after()).ifPresent(builder::after);
    send(builder.build());
  }

  /** Publishes a task as it is. */
  public void send(Task task) {
    var unused =
        producer
            .send(task)
            .exceptionally(
                failure -> {
                  sendFailure = failure;
                  return "";
                });
  }

  private static ProcessHandle process(Path pidFile) {
    try {
      return ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip()))
          .orElseThrow(() -> new BenchException("the process of " + pidFile + " has ended"));
    } catch (IOException e) {
      throw new BenchException("cannot read a server's process id", e);
    }
  }

  private static long number(Pattern pattern, String text, String source) {
    Matcher found = pattern.matcher(text);
    if (!found.find()) {
      throw new BenchException(source + " has no line like " + pattern);
    }
    return (long) Double.parseDouble(found.group(1));
  }
}
