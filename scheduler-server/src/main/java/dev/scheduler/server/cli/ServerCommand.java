package dev.scheduler.server.cli;

import dev.scheduler.server.instance.Instance;
import dev.scheduler.server.instance.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "server",
    description = {
      "Runs one instance of the service. Those with one name find each other and share the work.",
      "Each flag is also a key under 'scheduler' in the config file, and a variable such as SCHEDULER_CLUSTER_PORT."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServerCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:SCHEDULER_CONFIG}",
      description = "A HOCON file of settings.")
  @Nullable Path config;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Names the topic NAME-tasks, the consumer group and the keyspace. Default: scheduler.")
  @Nullable String name;

  @Option(names = "--port", paramLabel = "N", description = "For HTTP. Default: 8080.")
  @Nullable Integer port;

  @Option(
      names = "--cluster-port",
      paramLabel = "N",
      description = "For the other instances. Default: a free one.")
  @Nullable Integer clusterPort;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Where both ports listen. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = "--advertised-host",
      paramLabel = "HOST",
      description =
          "Where other instances reach this one. Default: --host, or this machine's address.")
  @Nullable String advertisedHost;

  @Option(
      names = "--insecure",
      description = "Allows a --host beyond loopback without tokens or cluster-tls.")
  boolean insecure;

  @Option(
      names = "--site",
      paramLabel = "NAME",
      description = "The site or rack that this instance runs in.")
  @Nullable String site;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description = "One broker, or several with commas. Default: 127.0.0.1:9092.")
  @Nullable String kafka;

  @Option(
      names = "--cassandra",
      paramLabel = "HOST:PORT",
      description = "One node, or several with commas. Default: 127.0.0.1:9042.")
  @Nullable String cassandra;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "Counts only when the keyspace is made; a later mismatch is refused. Default: 32.")
  @Nullable Integer partitions;

  @Option(
      names = "--hold-format",
      paramLabel = "N",
      description =
          "Keeps the stored format at this version, so that you can return to an older release.")
  @Nullable Integer holdFormat;

  @Option(names = "--log-format", paramLabel = "text|json", description = "Default: text.")
  @Nullable String logFormat;

  @Option(
      names = "--otlp-endpoint",
      paramLabel = "URL",
      description = "A collector that takes spans by OTLP over HTTP. Default: none.")
  @Nullable String otlpEndpoint;

  @Override
  public Integer call() {
    Map<String, Object> flags = new HashMap<>();
    spec.commandLine()
        .getParseResult()
        .matchedOptions()
        .forEach(option -> flags.put(option.longestName().substring(2), option.getValue()));
    flags.remove("config");
    Instance instance = new Instance(Settings.load(flags, System.getenv(), config));
    Runtime.getRuntime().addShutdownHook(new Thread(instance::close, "stop-instance"));
    instance.start();
    spec.commandLine().getOut().println("ready: " + instance.url());
    instance.awaitEnd();
    return ExitCode.OK;
  }
}
