package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/scheduler as a user would: from a shell, through a link, in another folder. */
class ScriptIT {
  @TempDir Path folder;

  private record Ended(int status, String out, String err) {}

  @Test
  void standardOutputHoldsOnlyWhatTheCommandPrints() throws Exception {
    Ended ended = run("JAVA_OPTS='-Xmx64m -XX:+UseG1GC' ./link --version");
    assertThat(ended.status()).isZero();
    assertThat(ended.out()).matches("scheduler \\d\\S+\n");
    assertThat(ended.err()).isEmpty();
  }

  @Test
  void anArgumentKeepsItsCharactersInAnAsciiLocale() throws Exception {
    Ended ended = run("LC_ALL=C ./link 'Zoë 東京'");
    assertThat(ended.status()).isEqualTo(2);
    assertThat(ended.err()).contains("'Zoë 東京'");
  }

  @Test
  void aFailureIsOneLineAndStatusOne() throws Exception {
    assertThat(run("./link infra --data d --kafka-port 7000 --cassandra-port 7000"))
        .isEqualTo(new Ended(1, "", "scheduler: Kafka and Cassandra cannot share port 7000\n"));
  }

  @Test
  void aWrongJavaHomeIsNamed() throws Exception {
    assertThat(run("JAVA_HOME=nowhere ./link --version"))
        .isEqualTo(new Ended(1, "", "scheduler: JAVA_HOME is nowhere, which has no bin/java\n"));
  }

  @Test
  void aJarInAnAddedFolderIsOnTheClassPathAfterOurOwn() throws Exception {
    Path jar = Files.createDirectory(folder.resolve("my jars")).resolve("login.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("nothing"));
    }
    Ended ended =
        run("SCHEDULER_CLASSPATH=':my jars' JAVA_OPTS=-XshowSettings:properties ./link --version");

    assertThat(ended.out()).matches("scheduler \\d\\S+\n");
    assertThat(ended.err())
        .containsPattern(
            "java.class.path = .*/scheduler-server.jar\\s+my jars\\s+my jars/login.jar");
  }

  @Test
  void anAddedJarThatIsMissingIsNamed() throws Exception {
    Ended ended = run("SCHEDULER_CLASSPATH=login.jar ./link --version");
    assertThat(ended.status()).isEqualTo(1);
    assertThat(ended.err()).contains("SCHEDULER_CLASSPATH names login.jar");
  }

  private Ended run(String line) throws IOException, InterruptedException {
    Files.createSymbolicLink(
        folder.resolve("link"), Path.of(System.getProperty("scheduler.command")));
    // Through a file, since this JVM's own locale may not carry every character of an argument.
    Files.writeString(folder.resolve("line.sh"), line);
    Process shell = new ProcessBuilder("sh", "line.sh").directory(folder.toFile()).start();
    String out = new String(shell.getInputStream().readAllBytes(), UTF_8);
    String err = new String(shell.getErrorStream().readAllBytes(), UTF_8);
    return new Ended(shell.waitFor(), out, err);
  }
}
