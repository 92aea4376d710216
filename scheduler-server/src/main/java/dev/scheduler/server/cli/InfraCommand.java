package dev.scheduler.server.cli;

import static java.util.stream.Collectors.joining;

import dev.scheduler.core.port.Futures;
import dev.scheduler.server.local.LaunchException;
import dev.scheduler.server.local.LocalNode;
import dev.scheduler.server.local.LocalServers;
import dev.scheduler.server.local.LocalServers.Options;
import dev.scheduler.server.local.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "infra",
    description = {
      "Runs a Kafka broker and a Cassandra node on loopback.",
      "Stays in the foreground until Ctrl-C. If one server dies, the other goes on."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class InfraCommand implements Callable<Integer> {
  private static final int MOST_NODES = 9;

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

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description =
          "Runs clusters of N nodes, on 127.0.0.1 to 127.0.0.N and in DIR/node-1 to DIR/node-N.")
  int nodes = 1;

  @Option(
      names = "--node",
      paramLabel = "I",
      description =
          "Runs just this one of the nodes. A number above N adds a node to the clusters.")
  @Nullable Integer node;

  @Option(
      names = "--kafka-host",
      paramLabel = "HOST",
      description =
          "The name that a broker gives clients for itself, as for a proxy. Default: its address.")
  String kafkaHost = "";

  @Override
  public Integer call() {
    if (nodes < 1 || nodes > MOST_NODES || (node != null && (node < 1 || node > MOST_NODES))) {
      throw new ParameterException(
          spec.commandLine(), "--nodes and --node must be from 1 to " + MOST_NODES);
    } else if (nodes == 1 && node != null) {
      throw new ParameterException(spec.commandLine(), "--node needs --nodes, of 2 or more");
    } else if (nodes > 1
        && (kafkaPort == 0 || cassandraPort == 0 || Math.abs(kafkaPort - cassandraPort) == 1)) {
      throw new ParameterException(
          spec.commandLine(), "with --nodes, each server needs a fixed port and the one above it");
    }
    List<Options> all =
        (node == null ? IntStream.rangeClosed(1, nodes) : IntStream.of(node))
            .mapToObj(this::options)
            .toList();
    List<LocalServers> running = start(all);

    List<String> addresses = new ArrayList<>();
    for (Server server : new TreeSet<>(all.get(0).servers())) {
      int port = running.get(0).port(server);
      addresses.add(
          all.stream()
              .map(one -> one.node().host() + ":" + port)
              .collect(joining(",", server.title() + " on ", "")));
    }
    spec.commandLine().getOut().println("ready: " + String.join(", ", addresses));
    running.forEach(LocalServers::awaitEnd);
    // This status is seen only if all servers died. After a signal, the JVM exits with the signal's
    // status.
    return ExitCode.SOFTWARE;
  }

  private Options options(int number) {
    Options both =
        Options.in(nodes == 1 ? data : data.resolve("node-" + number))
            .withPorts(kafkaPort, cassandraPort)
            .as(new LocalNode(number, nodes, kafkaHost));
    return only == null ? both : both.only(only);
  }

  /** Starts the nodes side by side, since no broker answers until most controllers are up. */
  private List<LocalServers> start(List<Options> all) {
    CompletableFuture<List<LocalServers>> started = new CompletableFuture<>();
    Futures.relay(
        Futures.each(
            all,
            options -> {
              CompletableFuture<LocalServers> one =
                  CompletableFuture.supplyAsync(
                      () -> start(options), work -> new Thread(work, "start-node").start());
              Futures.orElse(one, started::completeExceptionally);
              return one;
            }),
        started);
    try {
      return started.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof LaunchException refusal ? refusal : e;
    }
  }

  private LocalServers start(Options options) {
    String prefix = nodes == 1 ? "" : options.node().host() + ": ";
    LocalServers servers =
        LocalServers.start(options, line -> spec.commandLine().getErr().println(prefix + line));
    Runtime.getRuntime().addShutdownHook(new Thread(servers::close, "stop-servers"));
    return servers;
  }
}
