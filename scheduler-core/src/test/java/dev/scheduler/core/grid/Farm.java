package dev.scheduler.core.grid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.settings.Edits;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Quota;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A pool with one partition and its workers, on a fake clock. It checks the limits at every start.
 */
final class Farm implements Pool.Outbox {
  static final long STEP_MS = 10;

  record Run(RunningAttempt attempt, long startedMs, long endsMs) {
    String tenant() {
      return attempt.queue().tenant();
    }
  }

  final Pool pool;
  final List<Run> running = new ArrayList<>();
  final List<Run> started = new ArrayList<>();
  final Map<String, Long> busyMs = new HashMap<>();
  final Map<String, Vacancy> workers = new LinkedHashMap<>();
  final Set<String> retired = new HashSet<>();
  final Map<QueueKey, Long> pending = new LinkedHashMap<>();
  final Map<String, Long> takesMs = new HashMap<>();
  final Map<String, String> bindings;
  PoolSettings settings;
  long nowMs;

  private final Queue<Runnable> answers = new ArrayDeque<>();
  private long updates;
  private long grantsSeen;
  private int attempts;

  Farm(Map<String, ?> patch) {
    this(patch, new HashMap<>());
  }

  Farm(Map<String, ?> patch, Map<String, String> bindings) {
    this.bindings = bindings;
    pool = new Pool(1, this, 0);
    configure(patch);
    send(List.of(), List.of());
  }

  void configure(Map<String, ?> patch) {
    Map<String, AllocationPolicy> policies = AllocationPolicy.load(getClass().getClassLoader());
    settings = PoolSettings.of(Edits.of(patch, policies.keySet()));
    pool.dispatch().configure(settings, policies.get(settings.allocation()));
  }

  void hire(int count, int slots, String... types) {
    for (int i = 0; i < count; i++) {
      String worker = "w" + workers.size();
      workers.put(worker, new Vacancy(slots, types.length == 0 ? null : Set.of(types), false));
      pool.dispatch().vacancy(worker, workers.get(worker));
      pool.dispatch().slots(worker, slots);
    }
  }

  void submit(String tenant, long count, long ms) {
    submit(new QueueKey("p", tenant, "t", 0), count, ms);
  }

  void submit(QueueKey queue, long count, long ms) {
    pending.merge(queue, count, Long::sum);
    takesMs.put(queue.tenant(), ms);
    send(List.of(), List.of());
  }

  void pass(long ms) {
    pass(ms, () -> {});
  }

  void pass(long ms, Runnable afterEachStep) {
    for (long endMs = nowMs + ms; nowMs < endMs; ) {
      List<AttemptChange> ended =
          running.stream()
              .filter(run -> run.endsMs() <= nowMs)
              .<AttemptChange>map(
                  run ->
                      new AttemptChange.Ended(run.attempt().token(), run.attempt().worker(), true))
              .toList();
      if (!ended.isEmpty()) {
        running.removeIf(run -> run.endsMs() <= nowMs);
        send(List.of(), ended);
      }
      if (nowMs % 1_000 == 0) {
        pool.tick(nowMs);
      }
      for (pool.allocate(nowMs); !answers.isEmpty(); pool.allocate(nowMs)) {
        while (!answers.isEmpty()) {
          answers.remove().run();
        }
      }
      afterEachStep.run();
      running.forEach(run -> busyMs.merge(run.tenant(), STEP_MS, Long::sum));
      nowMs += STEP_MS;
    }
  }

  double share(String tenant) {
    return (double) busyMs.getOrDefault(tenant, 0L)
        / busyMs.values().stream().mapToLong(ms -> ms).sum();
  }

  long count(Predicate<RunningAttempt> which) {
    return running.stream().map(Run::attempt).filter(which).count();
  }

  long runningOf(String tenant) {
    return count(attempt -> attempt.queue().tenant().equals(tenant));
  }

  long runningOn(String worker) {
    return count(attempt -> attempt.worker().equals(worker));
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    if (request instanceof PoolRequest.Grant grant) {
      answers.add(() -> start(grant));
    }
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> changes) {}

  @Override
  public void retire(String worker) {
    retired.add(worker);
    answers.add(() -> pool.dispatch().slots(worker, 0));
  }

  @Override
  public void bind(String worker, String tenant) {
    answers.add(
        () -> pool.dispatch().bound(worker, bindings.computeIfAbsent(worker, any -> tenant)));
  }

  private void start(PoolRequest.Grant grant) {
    QueueKey queue = grant.queue();
    List<AttemptChange> changes = new ArrayList<>();
    assertThat(pending.merge(queue, (long) -grant.count(), Long::sum)).isNotNegative();
    for (int i = 0; i < grant.count(); i++) {
      Token token = new Token(0, new TaskKey(queue.tenant(), "", "id"), ++attempts);
      RunningAttempt attempt = new RunningAttempt(token, grant.worker(), queue, 0, 0, 0, false);
      running.add(new Run(attempt, nowMs, nowMs + takesMs.get(queue.tenant())));
      started.add(running.get(running.size() - 1));
      changes.add(
          new AttemptChange.Live(
              attempt, new Assignment(token, queue.type(), Bytes.EMPTY, 1, 0, 0, null)));
    }
    grantsSeen = grant.number();
    send(List.of(grant.number()), changes);

    Vacancy vacancy = workers.get(grant.worker());
    assertThat(
            vacancy.takes(queue.type())
                && runningOn(grant.worker()) <= vacancy.capacity()
                && !retired.contains(grant.worker()))
        .as("%s fits its worker", grant)
        .isTrue();
    checkQuota(settings.tenant(queue.tenant()), other -> other.tenant().equals(queue.tenant()));
    checkQuota(settings.type(queue.type()), other -> other.type().equals(queue.type()));
    if (settings.allocation().equals("dedicated")) {
      assertThat(
              count(
                  other ->
                      other.worker().equals(grant.worker())
                          && !other.queue().tenant().equals(queue.tenant())))
          .as("other tenants' tasks on the worker")
          .isZero();
    }
  }

  private void checkQuota(Quota quota, Predicate<QueueKey> under) {
    assertThat(quota.paused() || settings.paused()).as("paused").isFalse();
    assertThat(count(attempt -> under.test(attempt.queue())))
        .isLessThanOrEqualTo(quota.maxRunning());
    if (quota.rate() != null) {
      long lately =
          started.stream()
              .filter(run -> run.startedMs() > nowMs - 2_000 && under.test(run.attempt().queue()))
              .count();
      assertThat((double) lately)
          .as("starts in 2 s, with a burst of 1 s")
          .isLessThanOrEqualTo(3_000 / quota.rate().intervalMs() + 1);
    }
  }

  private void send(List<Long> answered, List<AttemptChange> changes) {
    pool.update(
        new Update(0, 1, ++updates, updates - 1, grantsSeen, pending, answered, changes), nowMs);
  }
}
