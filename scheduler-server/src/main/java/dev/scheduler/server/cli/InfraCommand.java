package dev.scheduler.server.cli;

import static java.util.stream.Collectors.joining;

import dev.scheduler.server.local.LocalServers;
import dev.scheduler.server.local.LocalServers.Options;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.local.Server;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "infra",
    description = {
      "Runs a Kafka broker and a Cassandra node on loopback.",
      "Stays in the foreground until Ctrl-C. If one server dies, the other goes on."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InfraCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--data",
      required = true,
      paramLabel = "DIR",
      description = "Holds the servers' data, logs and pid files. Made if absent.")
  Path data;

  @Option(
      names = "--kafka-port",
      paramLabel = "N",
      defaultValue = "9092",
      description = "0 picks a free port. Default: ${DEFAULT-VALUE}.")
  int kafkaPort;

  @Option(
      names = "--cassandra-port",
      paramLabel = "N",
      defaultValue = "9042",
      description = "0 picks a free port. Default: ${DEFAULT-VALUE}.")
  int cassandraPort;

  @Option(names = "--only", paramLabel = "kafka|cassandra", description = "Runs just this server.")
  @Nullable Server only;

  @Override
  public Integer call() {
    Options both = Options.in(data).withPorts(kafkaPort, cassandraPort);
    Options options = only == null ? both : both.only(only);
    LocalServers servers = LocalServers.start(options, spec.commandLine().getErr()::println);
    Runtime.getRuntime().addShutdownHook(new Thread(servers::close, "stop-servers"));
    String addresses =
        options.servers().stream()
            .sorted()
            .map(server -> server.title() + " on " + Ports.HOST + ":" + servers.port(server))
            .collect(joining(", "));
    spec.commandLine().getOut().println("ready: " + addresses);
    servers.awaitEnd();
    // After a signal the JVM is exiting with the signal's status, so this counts only if all died.
    return ExitCode.SOFTWARE;
  }
}
