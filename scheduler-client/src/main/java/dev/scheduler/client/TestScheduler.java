package dev.scheduler.client;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * A scheduler in memory, for tests of code that submits tasks and of whole flows. It has a clock of
 * its own, which skips.
 *
 * <pre>{@code
 * TestScheduler scheduler = TestScheduler.create().handle(REMIND);
 * new Shop(scheduler.client()).abandon(cart);
 * assertEquals(List.of(cart), scheduler.submitted(REMIND));
 * scheduler.skip(Duration.ofHours(4));
 * }</pre>
 *
 * <p>Nothing runs until you call {@link #runDue}, {@link #skip} or {@link #runToEnd}, or the client
 * waits for a task. Handlers then run one at a time on that thread. It keeps ids, order by key,
 * priorities, retries, expiry, dependencies, children, signals, cancels and replacements as the
 * service does. It has no pools, quotas or timeouts of attempts. Schedules are kept, and fire only
 * by {@link Schedules#run}.
 */
public final class TestScheduler {
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private final List<SubmitFilter> holders = new CopyOnWriteArrayList<>();
  private final JsonCodec codec;
  private final TestTasks tasks;
  private final TestRoutes routes;

  private TestScheduler(JsonCodec codec) {
    this.codec = codec;
    tasks = new TestTasks(codec, handlers::get, /* retries= */ true);
    routes = new TestRoutes(tasks);
  }

  public static TestScheduler create() {
    return create(JsonCodec.standard());
  }

  /** One with the codec that your client and your workers are given. */
  public static TestScheduler create(JsonCodec codec) {
    return new TestScheduler(codec);
  }

  /** Runs the tasks of these types. Those of a type with no handler stay ready. */
  public TestScheduler handle(TaskType<?, ?>... types) {
    Stream.of(types).forEach(type -> handle(type.name(), type.handler()));
    return this;
  }

  /** The same for one handler, which takes the place of an earlier one for its type. */
  public TestScheduler handle(String type, Handler handler) {
    handlers.put(type, handler);
    return this;
  }

  /** A real client, whose calls come here. */
  public SchedulerClient client() {
    return clientBuilder().build();
  }

  /** The same, to add filters to. */
  public SchedulerClient.Builder clientBuilder() {
    return SchedulerClient.builder(routes).codec(codec);
  }

  /**
   * Has a filter that holds tasks back, as an outbox does, let them through before each look or
   * run.
   */
  public TestScheduler catchUpWith(SubmitFilter filter) {
    holders.add(filter);
    return this;
  }

  /** Every record that clients have submitted, in order, duplicates and signals too. */
  public List<Task> submitted() {
    holders.forEach(SubmitFilter::catchUp);
    return List.copyOf(routes.submitted);
  }

  /** The payloads of those that have this type. */
  public <P> List<P> submitted(TaskType<P, ?> type) {
    return submitted().stream()
        .filter(task -> task.type().equals(Optional.of(type.name())))
        .map(task -> Json.<P>read(task.payloadJson(), type.payloadType(), codec, "the payload"))
        .toList();
  }

  /** Its clock, which begins at the real time. */
  public Instant now() {
    return tasks.now();
  }

  /** Runs what is due, and what that makes due. No time passes. */
  public void runDue() {
    skip(Duration.ZERO);
  }

  /** Lets time pass, and runs each task when it falls due. */
  public void skip(Duration time) {
    runUntil(now().plus(Forms.notNegative("time", time)));
  }

  /** Lets time pass until no task can go on without a signal or a handler. */
  public void runToEnd() {
    runUntil(Instant.MAX);
  }

  private void runUntil(Instant limit) {
    tasks.runUntil(
        limit,
        () -> {
          holders.forEach(SubmitFilter::catchUp);
          return false;
        });
  }

  /** Forgets all tasks and records, between tests. Handlers and schedules stay. */
  public void clear() {
    holders.forEach(SubmitFilter::catchUp);
    tasks.clear();
    routes.submitted.clear();
  }
}
