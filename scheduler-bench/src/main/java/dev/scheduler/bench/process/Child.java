package dev.scheduler.bench.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A process of the run, with its log. Once it has ended, the system may give its id to another
 * process, which is likely in a long run. So nothing that goes by the id is done after that, and
 * {@link Process#onExit} and {@link Process#descendants} both go by the id.
 */
public final class Child implements AutoCloseable {
  private static final int START_LIMIT_SECONDS = 300;
  private static final int STOP_LIMIT_SECONDS = 30;
  private static final int TAIL_LINES = 15;

  private final String name;
  private final Process process;
  private final Path log;
  private volatile boolean endExpected;

  Child(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  public Process process() {
    return process;
  }

  public long cpuMicros() {
    checkAlive();
    return Cpu.of(process.toHandle());
  }

  public boolean hasPrinted(String text) {
    return output().contains(text);
  }

  /** Waits until the log holds this text. */
  public void awaitOutput(String text) {
    long began = System.nanoTime();
    while (!hasPrinted(text)) {
      checkAlive();
      if (Time.secondsSince(began) > START_LIMIT_SECONDS) {
        throw failure("has not started in " + START_LIMIT_SECONDS + " s");
      }
      Time.pause(0.02);
    }
  }

  /** Waits for a command that must succeed, and gives its output. */
  public String awaitSuccess() {
    endExpected = true;
    exit().join();
    int status = process.exitValue();
    if (status != 0) {
      throw failure("ended with status " + status);
    }
    return output();
  }

  /** Waits for its end, and says whether that came in time. */
  public boolean endsWithin(long seconds) {
    return !exit().completeOnTimeout(process, seconds, TimeUnit.SECONDS).join().isAlive();
  }

  /** Lets the process end without failing the run. */
  public void expectEnd() {
    endExpected = true;
  }

  /** Sends a signal by its name. After {@code TERM} the process may end. */
  public void signal(String signal) {
    endExpected |= signal.equals("TERM");
    if (!process.isAlive()) {
      return;
    }
    try {
      new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid()))
          .start()
          .onExit()
          .join();
    } catch (IOException e) {
      throw new BenchException("cannot signal " + name, e);
    }
  }

  /** As {@code kill -9} of it and all that it has started. */
  public void killFamily() {
    descendants().forEach(ProcessHandle::destroyForcibly);
    kill();
  }

  /** As {@code kill -9}. */
  public void kill() {
    endExpected = true;
    process.destroyForcibly();
    exit().join();
  }

  public BenchException failure(String what) {
    List<String> lines = output().lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return new BenchException(
        name + " " + what + (tail.isEmpty() ? "" : ". Its log ends:\n" + String.join("\n", tail)));
  }

  void checkAlive() {
    if (!endExpected && !process.isAlive()) {
      throw failure("ended with status " + process.exitValue());
    }
  }

  /** Stops it cleanly if it can, so that a flight recording is written. */
  @Override
  public void close() {
    endExpected = true;
    List<ProcessHandle> family = descendants();
    if (process.isAlive()) {
      process.toHandle().destroy();
    }
    if (!endsWithin(STOP_LIMIT_SECONDS)) {
      kill();
    }
    family.forEach(ProcessHandle::destroyForcibly);
  }

  private CompletableFuture<Process> exit() {
    return process.isAlive() ? process.onExit() : CompletableFuture.completedFuture(process);
  }

  private List<ProcessHandle> descendants() {
    return process.isAlive() ? process.descendants().toList() : List.of();
  }

  private String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new BenchException("cannot read the log of " + name, e);
    }
  }
}
