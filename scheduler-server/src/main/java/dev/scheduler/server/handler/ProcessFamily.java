package dev.scheduler.server.handler;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A shell command and all that it starts.
 *
 * <p>Where the system has {@code setsid}, the command leads a process group. That still reaches
 * children whose parent has exited, and keeps a Ctrl-C that is meant for the worker away from them.
 * Children that leave the group are found by {@link MarkedProcesses}.
 */
final class ProcessFamily {
  /** A worker that is cut off has 5 s of the default lease left, and must stop within them. */
  private static final long GRACE_SECONDS = 3;

  private static final Optional<Path> SETSID =
      Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
          .map(folder -> Path.of(folder, "setsid"))
          .filter(path -> path.isAbsolute() && Files.isExecutable(path))
          .findFirst();

  private final MarkedProcesses marked = new MarkedProcesses();
  private final Process shell;

  ProcessFamily(String command, Map<String, String> variables) throws IOException {
    List<String> words = new ArrayList<>();
    SETSID.ifPresent(path -> words.add(path.toString()));
    words.addAll(List.of("sh", "-c", command));
    ProcessBuilder builder = new ProcessBuilder(words);
    // What a command prints becomes an error text, which those who may not poll can read.
    builder.environment().remove("SCHEDULER_TOKEN");
    builder.environment().putAll(variables);
    builder.environment().put(marked.variable(), "1");
    this.shell = builder.start();
  }

  Process shell() {
    return shell;
  }

  /** Ends every process that is left. A command that still runs first gets time to clean up. */
  void end() throws IOException {
    if (shell.isAlive()) {
      // The processes are listed before any is ended, since some can be found only through their
      // parents.
      Set<ProcessHandle> members = new HashSet<>(members().toList());
      marked.forEach(members::add);
      members.forEach(ProcessHandle::destroy);
      CompletableFuture.allOf(
              members.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
          .completeOnTimeout(null, GRACE_SECONDS, TimeUnit.SECONDS)
          .join();
      Stream.concat(members.stream(), members()).toList().forEach(ProcessHandle::destroyForcibly);
    }
    if (SETSID.isPresent()) {
      killGroup();
    }
    marked.forEach(ProcessHandle::destroyForcibly);
  }

  private Stream<ProcessHandle> members() {
    return Stream.concat(Stream.of(shell.toHandle()), shell.descendants());
  }

  /** Uses a shell, because Java cannot signal a process group. */
  private void killGroup() throws IOException {
    new ProcessBuilder("sh", "-c", "kill -s KILL -- -" + shell.pid())
        .redirectOutput(Redirect.DISCARD)
        .redirectError(Redirect.DISCARD)
        .start()
        .onExit()
        .join();
  }
}
