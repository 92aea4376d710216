package dev.scheduler.server.rig;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One run of {@code bin/scheduler}, with both of its outputs in one file. */
public record SchedulerProcess(Process process, Path log) implements AutoCloseable {
  public static SchedulerProcess start(
      Path folder, Map<String, String> variables, String... arguments) throws IOException {
    Path log = Files.createTempFile(folder, arguments[0], ".log");
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(System.getProperty("scheduler.command")), Stream.of(arguments))
                    .toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
    builder.environment().putAll(variables);
    return new SchedulerProcess(builder.start(), log);
  }

  public String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for {@code server} or {@code dev} to be ready. */
  public String awaitUrl() {
    return awaitOutput("(?:ready:|HTTP) +(http://\\S+)\n").group(1);
  }

  public Matcher awaitOutput(String regex) {
    Pattern pattern = Pattern.compile(regex);
    eventually()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !process.isAlive() || pattern.matcher(output()).find());
    Matcher matcher = pattern.matcher(output());
    assertThat(matcher.find()).as(output()).isTrue();
    return matcher;
  }

  /** Waits for the process to end by itself with this status, and gives its output. */
  public String awaitExit(int status) {
    eventually().untilAsserted(() -> assertThat(process.isAlive()).as(output()).isFalse());
    assertThat(process.exitValue()).as(output()).isEqualTo(status);
    return output();
  }

  /** Ends it as {@code kill -9} does. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
