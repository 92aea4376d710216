package dev.scheduler.bench.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Site;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The benchmark's end of a worker process. */
public final class WorkerProcess {
  private final Child child;
  private final String address;
  private final Writer requests;
  private final BufferedReader answers;
  private int threads;

  /**
   * Starts the process.
   *
   * @param main a class whose main method calls {@link WorkerLoop#serve}
   * @param address where its workers find their tasks
   */
  public WorkerProcess(Site site, Class<?> main, String address) {
    List<String> command = new ArrayList<>(List.of(Site.jdkTool("java")));
    Pattern.compile("\\S+")
        .matcher(System.getenv().getOrDefault("WORKER_JAVA_OPTS", ""))
        .results()
        .forEach(word -> command.add(word.group()));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    this.child = site.startPiped("worker", new ProcessBuilder(command));
    this.address = address;
    this.requests = child.process().outputWriter(UTF_8);
    this.answers = child.process().inputReader(UTF_8);
  }

  /**
   * Begins a run.
   *
   * @param keys task n has ordering key n modulo this; 0 if tasks have none
   * @param timedFrom the first task whose lateness is recorded
   */
  public void begin(Staff staff, int keys, long timedFrom) {
    Staff used = threads == 0 ? staff : new Staff(1, threads, staff.prompt());
    ask(new Request.Begin(address, used, keys, timedFrom), Long.class);
  }

  /** Gives a peer this many threads in all later runs, whatever their staff. */
  public void useThreads(int count) {
    threads = count;
  }

  /** Begins a run with no ordering keys, in which lateness does not matter. */
  public void begin(Staff staff) {
    begin(staff, 0, Long.MAX_VALUE);
  }

  /** How many results of this run are durable. */
  public long accepted() {
    return ask(new Request.Count(), Long.class);
  }

  /** Ends a run whose tasks had the numbers below {@code published}. */
  public Verdict end(long published) {
    return ask(new Request.End(published), Verdict.class);
  }

  public long cpuMicros() {
    return child.cpuMicros();
  }

  private <T> T ask(Request request, Class<T> answerType) {
    try {
      requests.write(WorkerLoop.JSON.writeValueAsString(request) + "\n");
      requests.flush();
      for (String line = answers.readLine(); line != null; line = answers.readLine()) {
        if (line.startsWith(WorkerLoop.ANSWER)) {
          return WorkerLoop.JSON.readValue(line.substring(WorkerLoop.ANSWER.length()), answerType);
        }
      }
      throw child.failure("has ended");
    } catch (IOException e) {
      throw child.failure("does not answer (" + e.getMessage() + ")");
    }
  }
}
