package dev.scheduler.server.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.docs.Page.Example;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A scratch folder that looks like the checkout, in which examples run as a reader types them. */
final class Checkout {
  private static final long PATIENCE_SECONDS = 180;
  private static final List<String> LINKS = List.of("bin", "scheduler-server");

  private final Path folder;
  private final Map<String, String> substitutes;
  private final Map<String, String> variables;
  private final List<Running> launched = new ArrayList<>();

  /** Each key of {@code substitutes} is replaced by its value, in programs and commands alike. */
  Checkout(Path folder, Map<String, String> substitutes, Map<String, String> variables)
      throws IOException {
    this.folder = folder;
    this.substitutes = substitutes;
    this.variables = variables;
    for (String name : LINKS) {
      Files.createSymbolicLink(folder.resolve(name), Page.ROOT.resolve(name));
    }
  }

  Path folder() {
    return folder;
  }

  void save(Example program) throws IOException {
    Path file = folder.resolve(program.fileName());
    Files.createDirectories(file.getParent());
    Files.writeString(file, substituted(program.code()));
  }

  /** Runs commands to their end, and checks their output if the page shows it. */
  void run(Example example) throws IOException, InterruptedException {
    Running running = launch(example.code());
    running.awaitEnd();
    assertThat(running.process.exitValue())
        .as(
            () ->
                launched.stream()
                    .filter(
                        other ->
                            other.equals(running)
                                || other.process.isAlive()
                                || other.process.exitValue() != 0)
                    .toList()
                    .toString())
        .isZero();
    if (!example.shown().isEmpty()) {
      assertThat(Files.readString(running.out))
          .as(example.code())
          .matches(Pattern.compile(substituted(example.output().pattern()), Pattern.DOTALL));
    }
  }

  /** Starts commands of which the last keeps running, and takes the shell's place for signals. */
  Running start(Example example) throws IOException {
    String code = example.code().strip();
    int lastLine = code.lastIndexOf('\n') + 1;
    return launch(code.substring(0, lastLine) + "exec " + code.substring(lastLine));
  }

  void killAll() throws InterruptedException {
    for (Running running : launched) {
      Process process = running.process;
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().waitFor();
    }
    launched.clear();
  }

  /** JUnit would warn of links that lead out of its temporary folder. */
  void unlink() throws IOException {
    for (String name : LINKS) {
      Files.delete(folder.resolve(name));
    }
  }

  private Running launch(String code) throws IOException {
    Path out = Files.createTempFile(folder, "out", ".txt");
    Path err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-euc", substituted(code))
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    Map<String, String> environment = shell.environment();
    environment.putAll(variables);
    environment.put("no_proxy", "127.0.0.1");
    environment.merge(
        "PATH",
        Path.of(System.getProperty("java.home"), "bin").toString(),
        (path, jdk) -> jdk + File.pathSeparator + path);
    Running running = new Running(code, shell.start(), out, err);
    launched.add(running);
    return running;
  }

  private String substituted(String code) {
    String result = code;
    for (Map.Entry<String, String> substitute : substitutes.entrySet()) {
      result = result.replace(substitute.getKey(), substitute.getValue());
    }
    return result;
  }

  /** An example's process. Its text is what a failing test should show. */
  record Running(String code, Process process, Path out, Path err) {
    void awaitEnd() throws InterruptedException {
      assertThat(process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)).as(toString()).isTrue();
    }

    @Override
    public String toString() {
      try {
        return code + "\n" + Files.readString(out) + Files.readString(err);
      } catch (IOException e) {
        return code + "\n" + e;
      }
    }
  }
}
