package dev.scheduler.server.cli;

import dev.scheduler.server.access.Tokens;
import dev.scheduler.server.demo.DemoProcess;
import dev.scheduler.server.instance.Instance;
import dev.scheduler.server.instance.Settings;
import dev.scheduler.server.local.LocalServers;
import dev.scheduler.server.local.Ports;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "dev",
    description = {
      "Runs a Kafka broker, a Cassandra node and one instance, all on loopback.",
      "Data survives a restart. Ctrl-C stops all of it."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DevCommand implements Callable<Integer> {
  private static final int DEFAULT_PORT = 8080;

  @Spec CommandSpec spec;

  @Option(
      names = "--port",
      paramLabel = "N",
      defaultValue = "8080",
      description = "For HTTP. Default: ${DEFAULT-VALUE}.")
  int port;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      defaultValue = "data",
      description = "Holds the servers' data and logs. Default: ./${DEFAULT-VALUE}.")
  Path data;

  @Option(
      names = "--demo",
      description = "Adds a sample producer and worker, in a process of their own.")
  boolean demo;

  @Option(
      names = "--kafka-port",
      paramLabel = "N",
      description = "For producers that publish straight to Kafka. Default: a free one.")
  int kafkaPort;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "A HOCON file of settings, as for server. Its addresses and ports do not count.")
  @Nullable Path config;

  /** What to stop, the newest first. */
  private final Deque<Runnable> stops = new ConcurrentLinkedDeque<>();

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    if (port != 0) {
      Ports.requireFree(Ports.HOST, port, "HTTP");
    }
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> stops.forEach(Runnable::run), "stop-dev"));
    List<Integer> ports = new ArrayList<>(Ports.pickFree(2));
    if (kafkaPort != 0) {
      ports.set(0, kafkaPort);
    }
    String kafka = Ports.HOST + ":" + ports.get(0);
    String cassandra = Ports.HOST + ":" + ports.get(1);
    Settings settings =
        Settings.load(
            Map.of(
                "host",
                Ports.HOST,
                "advertised-host",
                Ports.HOST,
                "port",
                port,
                "cluster-port",
                0,
                "kafka",
                kafka,
                "cassandra",
                cassandra),
            Map.of(),
            config);
    if (demo
        && (settings.http().guard().get() instanceof Tokens
            || settings.http().tls() != null
            || !settings.name().equals("scheduler"))) {
      throw new ParameterException(
          spec.commandLine(), "--demo needs a config with no tokens, tls or name");
    }
    // The instance is made in the background, so that its classes load while the servers start.
    CompletableFuture<Instance> loading =
        CompletableFuture.supplyAsync(() -> new Instance(settings));
    stops.push(
        LocalServers.start(
                LocalServers.Options.in(data).withPorts(ports.get(0), ports.get(1)), err::println)
            ::close);
    err.println("Starting the instance");
    Instance instance = loading.join();
    stops.push(instance::close);
    instance.start();
    greet(instance.url(), kafka, cassandra, settings);
    if (demo) {
      stops.push(DemoProcess.start(instance.url(), kafka)::stop);
    }
    instance.awaitEnd();
    return ExitCode.OK;
  }

  private void greet(String url, String kafka, String cassandra, Settings settings) {
    String flag = port == DEFAULT_PORT && settings.http().tls() == null ? "" : " --url " + url;
    spec.commandLine()
        .getOut()
        .println(
            """

        The scheduler is ready.
          HTTP       %1$s
          Kafka      %2$s, topic %6$s
          Cassandra  %3$s, keyspace %7$s
          Data       %4$s

        Try these in another terminal:
          bin/scheduler submit%5$s --type greet --id hello --in 5s --payload '{"name":"Ada"}'
          bin/scheduler worker%5$s --exec 'cat; echo'
          bin/scheduler get%5$s hello

        Ctrl-C stops everything.
        """
                .formatted(
                    url,
                    kafka,
                    cassandra,
                    data.toAbsolutePath(),
                    flag,
                    settings.kafka().topic(),
                    settings.cassandra().keyspace()));
  }
}
