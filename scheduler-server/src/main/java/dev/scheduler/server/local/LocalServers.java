package dev.scheduler.server.local;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A Kafka broker and a Cassandra node, each a child JVM that listens on loopback.
 *
 * <p>Once started, the servers ignore Ctrl-C and no shutdown hook stops them: the caller closes
 * them, after whatever uses them. If this JVM ends first, however it ends, they halt at once.
 */
public final class LocalServers implements AutoCloseable {
  /** Far above a normal start, since a server may have a long log to replay. */
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private static final Duration PROBE_INTERVAL = Duration.ofMillis(50);

  /**
   * What to run, and where.
   *
   * @param data holds each server's data, logs and pid file; made if absent
   * @param kafkaPort 0 picks a free port
   * @param cassandraPort 0 picks a free port
   * @param lines what to append to a server's config files, by their names
   */
  public record Options(
      Path data,
      int kafkaPort,
      int cassandraPort,
      Set<Server> servers,
      LocalNode node,
      Map<String, String> lines) {
    public Options {
      data = data.toAbsolutePath();
      servers = Set.copyOf(servers);
    }

    /** Both servers, on free ports. */
    public static Options in(Path data) {
      return new Options(data, 0, 0, EnumSet.allOf(Server.class), LocalNode.ALONE, Map.of());
    }

    public Options withPorts(int kafkaPort, int cassandraPort) {
      return new Options(data, kafkaPort, cassandraPort, servers, node, lines);
    }

    public Options only(Server server) {
      return new Options(data, kafkaPort, cassandraPort, Set.of(server), node, lines);
    }

    public Options as(LocalNode which) {
      return new Options(data, kafkaPort, cassandraPort, servers, which, lines);
    }

    Options withLines(Map<String, String> more) {
      return new Options(data, kafkaPort, cassandraPort, servers, node, more);
    }
  }

  private final Path data;
  private final LocalNode node;
  private final Map<String, String> lines;
  private final Consumer<String> progress;
  private final Map<Server, ServerProcess> processes = new EnumMap<>(Server.class);
  private boolean closed;

  private LocalServers(Options options, Consumer<String> progress) {
    data = options.data();
    node = options.node();
    lines = options.lines();
    this.progress = progress;
  }

  /**
   * Starts the servers side by side, and returns when all of them answer.
   *
   * @param progress gets a line for each step, and later one if a server ends by itself
   * @throws LaunchException if one cannot start; none is left running
   */
  public static LocalServers start(Options options, Consumer<String> progress) {
    Map<Server, Integer> ports = new EnumMap<>(Server.class);
    ports.put(Server.KAFKA, options.kafkaPort());
    ports.put(Server.CASSANDRA, options.cassandraPort());
    ports.keySet().retainAll(options.servers());
    if (ports.size() > 1
        && options.kafkaPort() != 0
        && options.kafkaPort() == options.cassandraPort()) {
      throw new LaunchException("Kafka and Cassandra cannot share port " + options.kafkaPort());
    }

    LocalServers servers = new LocalServers(options, progress);
    Thread stopOnSignal = new Thread(servers::close, "stop-starting-servers");
    Runtime.getRuntime().addShutdownHook(stopOnSignal);
    try {
      awaitStart(servers.launch(ports));
      return servers;
    } catch (RuntimeException e) {
      servers.close();
      throw e;
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(stopOnSignal);
      } catch (IllegalStateException shuttingDown) {
        servers.close();
      }
    }
  }

  public int kafkaPort() {
    return port(Server.KAFKA);
  }

  public int cassandraPort() {
    return port(Server.CASSANDRA);
  }

  public int port(Server server) {
    return process(server).port();
  }

  /** Ends a server as {@code kill -9} does, and returns when it is gone. */
  public void kill(Server server) {
    ServerProcess process = process(server);
    process.kill();
    process.awaitEnd();
  }

  /** Kills a server if it still runs, and starts it again on the same port and data. */
  public void restart(Server server) {
    kill(server);
    awaitStart(launch(Map.of(server, port(server))));
  }

  /** Blocks until every server that runs now has ended. */
  public void awaitEnd() {
    all().forEach(ServerProcess::awaitEnd);
  }

  /** Stops the servers, and returns when they are gone. Any thread may call it, and repeatedly. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    all().forEach(ServerProcess::stop);
    awaitEnd();
  }

  private synchronized List<ServerProcess> all() {
    return List.copyOf(processes.values());
  }

  private synchronized ServerProcess process(Server server) {
    ServerProcess process = processes.get(server);
    if (process == null) {
      throw new IllegalStateException(server.title() + " is not among these servers");
    }
    return process;
  }

  /** Makes every check for every server first, so that a refusal starts nothing. */
  private synchronized List<ServerProcess> launch(Map<Server, Integer> ports) {
    if (closed) {
      throw new LaunchException("the servers were stopped");
    }
    ports.keySet().forEach(server -> server.requireRunsOn(Runtime.version().feature()));
    Map<Server, ServerFolder> unused = new EnumMap<>(Server.class);
    try {
      for (Server server : ports.keySet()) {
        unused.put(server, ServerFolder.lock(server, data));
      }
      ports.forEach((server, port) -> Ports.requireFree(node.host(), port, server.title()));
      progress.accept(
          ports.keySet().stream().map(Server::title).collect(joining(" and ", "Starting ", "")));

      Iterator<Integer> free = Ports.pickFree(2 * ports.size()).iterator();
      List<ServerProcess> launched = new ArrayList<>();
      for (Map.Entry<Server, ServerFolder> entry : new EnumMap<>(unused).entrySet()) {
        Server server = entry.getKey();
        int asked = ports.getOrDefault(server, 0);
        int port = asked == 0 ? free.next() : asked;
        // Nodes must know each other's internal ports without being told.
        entry
            .getValue()
            .configure(node.variables(port, node.alone() ? free.next() : port + 1), lines);
        Path pidFile = data.resolve(server.id() + ".pid");
        var process =
            new ServerProcess(server, node.host(), port, entry.getValue(), pidFile, progress);
        unused.remove(server);
        processes.put(server, process);
        launched.add(process);
      }
      return launched;
    } catch (IOException e) {
      throw new LaunchException("cannot use the data folder " + data + ": " + e, e);
    } finally {
      unused.values().forEach(ServerFolder::close);
    }
  }

  private static void awaitStart(Collection<ServerProcess> starting) {
    long began = System.nanoTime();
    while (true) {
      boolean overdue = System.nanoTime() - began > START_LIMIT.toNanos();
      boolean allStarted = true;
      for (ServerProcess process : starting) {
        // Every server is checked each time, so that one's failure shows while another is still
        // starting.
        allStarted &= process.hasStarted(overdue);
      }
      if (allStarted) {
        return;
      }
      try {
        Thread.sleep(PROBE_INTERVAL.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new LaunchException("interrupted while the servers were starting", e);
      }
    }
  }
}
