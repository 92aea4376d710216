package dev.scheduler.server.local;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One run of a server. Its lock and its pid file last exactly as long as its process. */
final class ServerProcess {
  /**
   * A terminal sends these signals to the whole process group, but the servers must outlast the
   * instance that uses them. A JVM goes on ignoring what was ignored when it started.
   */
  private static final String IGNORE_TERMINAL = "trap '' INT HUP; exec \"$@\"";

  /**
   * Cassandra's idle threads look for work every 10 microseconds, which costs a fifth of a core in
   * a virtual machine. This lets Linux wake them up to 300 microseconds late.
   */
  private static final String RELAX_TIMERS =
      "{ echo 300000 >/proc/$$/timerslack_ns; } 2>/dev/null; ";

  /** Meant for the launcher's JVM: a collector or a debug port there would clash in a child. */
  private static final List<String> JVM_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private static final Duration STOP_LIMIT = Duration.ofSeconds(4);

  private final Server server;
  private final String host;
  private final int port;
  private final ServerLog log;
  private final Process process;
  private final CompletableFuture<Void> ended;
  private volatile boolean serving;
  private volatile boolean endRequested;

  /** Starts the server, and closes its folder when it ends. */
  ServerProcess(
      Server server,
      String host,
      int port,
      ServerFolder folder,
      Path pidFile,
      Consumer<String> progress)
      throws IOException {
    this.server = server;
    this.host = host;
    this.port = port;
    log = new ServerLog(folder.home());
    ProcessBuilder builder =
        new ProcessBuilder(command(server))
            .directory(folder.home().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.jvmOutput().toFile());
    builder.environment().keySet().removeAll(JVM_VARIABLES);
    process = builder.start();
    try {
      Files.writeString(pidFile, process.pid() + "\n");
    } catch (IOException e) {
      process.destroyForcibly().onExit().join();
      throw e;
    }
    ended = process.onExit().thenRun(() -> tidy(folder, pidFile, progress));
  }

  private static List<String> command(Server server) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String jars = ServerJars.of(server).stream().map(Path::toString).collect(joining(":"));
    return List.of(
        "/bin/sh",
        "-c",
        (server == Server.CASSANDRA ? RELAX_TIMERS : "") + IGNORE_TERMINAL,
        "sh",
        java,
        "@conf/" + server.id() + ".options",
        "-cp",
        "conf:" + jars,
        ChildMain.class.getName(),
        server.id());
  }

  private void tidy(ServerFolder folder, Path pidFile, Consumer<String> progress) {
    try (folder) {
      Files.deleteIfExists(pidFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (serving && !endRequested) {
      progress.accept(
          "%s ended with status %d; see %s"
              .formatted(server.title(), process.exitValue(), log.file()));
    }
  }

  int port() {
    return port;
  }

  /**
   * Whether the server has finished starting.
   *
   * @throws LaunchException if it has ended, or has not answered and {@code overdue} is true
   */
  boolean hasStarted(boolean overdue) {
    if (endRequested) {
      throw new LaunchException(server.title() + " was stopped while starting");
    }
    if (!process.isAlive()) {
      throw new LaunchException(
          "%s ended with status %d while starting: %s"
              .formatted(server.title(), process.exitValue(), log.explainFailure()));
    }
    serving = serving || server.answersOn(host, port);
    if (!serving && overdue) {
      throw new LaunchException(
          server.title() + " is taking too long to start: " + log.explainFailure());
    }
    return serving;
  }

  /** Asks for a clean stop, which makes the next start quicker, and kills if that takes long. */
  void stop() {
    if (!serving) {
      kill();
      return;
    }
    endRequested = true;
    // Process.destroy would also close standard input, on which the child halts.
    process.toHandle().destroy();
    CompletableFuture.delayedExecutor(STOP_LIMIT.toMillis(), MILLISECONDS).execute(this::kill);
  }

  void kill() {
    endRequested = true;
    process.destroyForcibly();
  }

  void awaitEnd() {
    ended.join();
  }
}
