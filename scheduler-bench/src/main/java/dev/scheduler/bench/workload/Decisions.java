package dev.scheduler.bench.workload;

import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.core.grid.Shared;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * One pool's rules on one thread, with no servers. All slots are busy and all tenants have tasks;
 * the oldest attempt ends, and its slot is granted again, one at a time.
 */
final class Decisions implements Pool.Outbox {
  private final Pool pool = new Pool(1, this, 0);
  private final Deque<PoolRequest.Grant> granted = new ArrayDeque<>();
  private final Deque<RunningAttempt> running = new ArrayDeque<>();
  private final long beganNanos = System.nanoTime();
  private long updates;
  private long grants;
  private long attempts;

  Decisions(int tenants, Staff staff) {
    pool.dispatch().configure(PoolSettings.DEFAULT, new Shared.Policy());
    IntStream.range(0, staff.workers())
        .forEach(
            number ->
                pool.dispatch()
                    .vacancy(
                        "worker-" + number, new Vacancy(staff.slots(), Set.of("bench"), false)));
    Map<QueueKey, Long> offers = new HashMap<>();
    IntStream.range(0, tenants)
        .forEach(
            number ->
                offers.put(
                    new QueueKey("default", "tenant-" + number, "bench", 0),
                    (long) Integer.MAX_VALUE));
    update(offers, List.of(), List.of());
  }

  Figure run(double leadInSeconds, double seconds) {
    decide(leadInSeconds);
    long before = grants;
    decide(seconds);
    return new Figure(
        (grants - before) / seconds,
        "grants of one task, each with its start and its end",
        List.of());
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    if (request instanceof PoolRequest.Grant grant) {
      granted.add(grant);
    }
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> news) {}

  @Override
  public void retire(String worker) {}

  @Override
  public void bind(String worker, String tenant) {}

  private void decide(double seconds) {
    for (long began = System.nanoTime(); Time.secondsSince(began) < seconds; ) {
      pool.allocate(nowMs());
      List<Long> answered = new ArrayList<>();
      List<AttemptChange> news = new ArrayList<>();
      for (PoolRequest.Grant grant = granted.poll(); grant != null; grant = granted.poll()) {
        grants = grant.number();
        answered.add(grant.number());
        for (int left = grant.count(); left > 0; left--) {
          Token token = new Token(0, new TaskKey(grant.queue().tenant(), "", "id"), ++attempts);
          running.add(new RunningAttempt(token, grant.worker(), grant.queue(), 0, 0, 0, false));
          news.add(new AttemptChange.Live(running.getLast(), null));
        }
      }
      RunningAttempt oldest = running.remove();
      news.add(new AttemptChange.Ended(oldest.token(), oldest.worker(), true));
      update(Map.of(), answered, news);
    }
  }

  private void update(Map<QueueKey, Long> offers, List<Long> answered, List<AttemptChange> news) {
    updates++;
    pool.update(new Update(0, 1, updates, updates - 1, grants, offers, answered, news), nowMs());
  }

  private long nowMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
  }
}
