package dev.scheduler.server.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs {@link Demo} in a JVM of its own, which shares this one's terminal. */
public final class DemoProcess {
  private final Process process;

  private DemoProcess(Process process) {
    this.process = process;
  }

  public static DemoProcess start(String url, String kafka) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    try {
      return new DemoProcess(
          new ProcessBuilder(
                  java,
                  "-Xmx128m",
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Demo.class.getName(),
                  url,
                  kafka)
              .redirectOutput(ProcessBuilder.Redirect.INHERIT)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lets the worker report what it holds, while the instance still runs. */
  public void stop() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
