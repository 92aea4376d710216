package dev.scheduler.bench.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.chaos.check.BlockingCheck;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Run;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A worker process, made with the SDK. It prints each {@link Run} as a line of JSON when it starts,
 * ends and is answered, before it acts on that, so a kill hides nothing that the service has seen.
 * A line on its standard input ends the long jobs, and the input's end ends the process.
 */
public final class WorkerMain {
  static final String LONG_POOL = "long";
  static final int LONG_SLOTS = 4;

  private final String name;
  private final ObjectMapper json = new ObjectMapper();
  private final AtomicLong runs = new AtomicLong();
  private final Map<Attempt, Run> unanswered = new ConcurrentHashMap<>();
  private final CountDownLatch over = new CountDownLatch(1);

  private WorkerMain(String name) {
    this.name = name;
  }

  /** Takes its name and then the instances' URLs. */
  public static void main(String[] arguments) throws IOException {
    WorkerMain process = new WorkerMain(arguments[0]);
    List<String> urls = List.of(arguments).subList(1, arguments.length);
    process.serve(urls, Plan.DEFAULT, BlockingCheck.SLOTS_PER_WORKER);
    process.serve(urls, LONG_POOL, LONG_SLOTS);
    FlowHandlers.serving(Worker.builder(urls).name(arguments[0] + "-flows").drainOnShutdown(false))
        .start();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (input.readLine() != null) {
      process.over.countDown();
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve(List<String> urls, String pool, int slots) {
    Worker.builder(urls)
        .name(name + "-" + pool)
        .pool(pool)
        .slots(slots)
        .drainOnShutdown(false)
        .handleAny(this::handle)
        .onResult((attempt, result, accepted) -> answered(attempt, accepted))
        .start();
  }

  private String handle(Attempt attempt) throws InterruptedException {
    long started = Time.nowMicros();
    Run run =
        Run.begun(
            name + "#" + runs.incrementAndGet(),
            attempt.id(),
            name,
            Sent.Purpose.valueOf(attempt.payloadJson().replace("\"", "")),
            attempt.number(),
            started);
    print(run);
    Run.Outcome outcome = Run.Outcome.FAILED;
    try {
      work(attempt);
      outcome = Run.Outcome.SUCCEEDED;
      return run.name();
    } catch (InterruptedException e) {
      outcome = Run.Outcome.STOPPED;
      throw e;
    } finally {
      Run ended = run.endedAt(Time.nowMicros(), outcome);
      print(ended);
      unanswered.put(attempt, ended);
    }
  }

  private void work(Attempt attempt) throws InterruptedException {
    switch (attempt.type()) {
      case "long" -> over.await();
      case "slow" -> Thread.sleep(3_000);
      case "stuck" -> throw new RetryException("stays stuck", Duration.ofDays(1));
      default -> Thread.sleep(attempt.orderingKey().isPresent() ? 60 : 10);
    }
    if (attempt.type().equals("flaky") && attempt.number() == 1) {
      throw new RetryException("fails once", Duration.ofMillis(10));
    }
  }

  private void answered(Attempt attempt, boolean accepted) {
    // An attempt that was stopped before its handler began has no run.
    Run run = unanswered.remove(attempt);
    if (run != null) {
      print(run.answeredAt(Time.nowMicros(), accepted ? Run.Answer.ACCEPTED : Run.Answer.STALE));
    }
  }

  private void print(Run run) {
    try {
      // One write for the whole line, so that a kill cannot leave half of it.
      byte[] line = (json.writeValueAsString(run) + "\n").getBytes(UTF_8);
      System.out.write(line, 0, line.length);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
