package dev.scheduler.bench.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Site;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The worker processes, one for each instance. What they print goes into the history. */
final class Workers {
  private static final ObjectReader RUNS = new ObjectMapper().readerFor(Run.class);

  private record Running(String name, Child child, CompletableFuture<Void> read) {}

  private final Site site;
  private final Deployment deployment;
  private final History history;
  private final List<Running> processes = new ArrayList<>();
  private int started;

  Workers(Site site, Deployment deployment, History history) {
    this.site = site;
    this.deployment = deployment;
    this.history = history;
    for (int index = 0; index < Deployment.INSTANCES; index++) {
      processes.add(start(index));
    }
  }

  String name(int index) {
    return processes.get(index).name();
  }

  Child child(int index) {
    return processes.get(index).child();
  }

  /** Kills a worker, and starts another in its place. */
  void replace(int index) {
    Running old = processes.get(index);
    // Process.destroyForcibly would close the pipe with the worker's last lines still in it.
    old.child().expectEnd();
    old.child().process().toHandle().destroyForcibly();
    old.read().join();
    processes.set(index, start(index));
  }

  void endLongJobs() {
    for (Running process : processes) {
      try {
        OutputStream input = process.child().process().getOutputStream();
        input.write('\n');
        input.flush();
      } catch (IOException e) {
        throw new BenchException("cannot reach " + process.name(), e);
      }
    }
  }

  /** Fails if a worker's lines could not be read, since the history would then have holes. */
  void checkHeard() {
    processes.forEach(process -> process.read().getNow(null));
  }

  private Running start(int index) {
    String name = "worker-" + ++started;
    ProcessBuilder command =
        new ProcessBuilder(
            Site.jdkTool("java"),
            "-Xmx128m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+DisplayVMOutputToStderr",
            "-cp",
            System.getProperty("java.class.path"),
            WorkerMain.class.getName(),
            name);
    command.command().addAll(deployment.urls(index));
    Child child = site.startPiped(name, command);
    return new Running(
        name,
        child,
        CompletableFuture.runAsync(() -> read(child), work -> new Thread(work, name).start()));
  }

  private void read(Child child) {
    try (BufferedReader lines = child.process().inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Run run = RUNS.readValue(line);
        history.update(run.task(), task -> task.with(run));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
