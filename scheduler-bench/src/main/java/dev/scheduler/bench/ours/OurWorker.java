package dev.scheduler.bench.ours;

import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;
import dev.scheduler.bench.worker.WorkerLoop;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.Outcome;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Our worker process. */
public final class OurWorker {
  static final String TYPE = "bench";
  static final String STUCK_TYPE = "stuck";

  static final String FAN_TYPE = "fan";
  private static final int WIDEST = 10_000;

  /** The numbers of a parent's descendants. */
  record Fan(long first, long count) {}

  private OurWorker() {}

  public static void main(String[] arguments) {
    // The JDK keeps five idle connections by default, and each worker has its own two.
    System.setProperty("http.maxConnections", "4000");
    // With a smaller common pool, as on two cores, each of the swarm's replies would start a
    // thread.
    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
    WorkerLoop.serve(OurWorker::start);
  }

  private static AutoCloseable start(String url, Staff staff, Tally tally) {
    if (staff.equals(Staff.MANY)) {
      return new Swarm(url, staff, tally);
    }
    List<Worker> workers =
        Stream.generate(() -> worker(url, staff.slots(), tally)).limit(staff.workers()).toList();
    return () -> workers.forEach(Worker::close);
  }

  private static Worker worker(String url, int slots, Tally tally) {
    return Worker.builder(url)
        .slots(slots)
        .drainOnShutdown(false)
        .handle(
            TYPE,
            attempt -> {
              tally.started(attempt.payloadBytes());
              return null;
            })
        .handle(
            STUCK_TYPE,
            attempt -> {
              tally.started(attempt.payloadBytes());
              throw new RetryException("holds its key", Duration.ofDays(1));
            })
        .handle(FAN_TYPE, OurWorker::fan)
        .onResult(
            (attempt, result, accepted) -> {
              if (accepted
                  && result.outcome() != Outcome.RELEASED
                  && !attempt.type().equals(FAN_TYPE)) {
                tally.accepted();
              }
            })
        .start();
  }

  /** Makes its children, and then reads every one's result, as a merge would. */
  private static long fan(Attempt attempt) {
    Fan fan = attempt.payload(Fan.class);
    long each = fan.count() > WIDEST ? WIDEST : 1;
    Stream<Task.Builder> children =
        LongStream.iterate(
                fan.first(), first -> first < fan.first() + fan.count(), first -> first + each)
            .mapToObj(
                first ->
                    each == 1
                        ? OurSide.template(BenchTask.now(first))
                        : Task.builder(FAN_TYPE)
                            .payload(
                                new Fan(first, Math.min(each, fan.first() + fan.count() - first))));
    return attempt
        .children("all", children.toList(), Long.class)
        .results()
        .mapToLong(count -> count == null ? 1 : count)
        .sum();
  }
}
