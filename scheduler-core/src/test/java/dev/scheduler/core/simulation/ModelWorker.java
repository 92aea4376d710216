package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Payloads;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker that keeps to the protocol until it dies, and then is followed by another. */
final class ModelWorker {
  private static final long WAIT_MS = 5_000;
  private static final long GIVE_UP_MS = WAIT_MS + 1_000;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final String name;
  private final String pool;
  private final int slots;
  private final @Nullable Set<String> types;

  /** The tokens whose results have not been answered. */
  private final Set<Token> held = new LinkedHashSet<>();

  private final Set<Token> executing = new HashSet<>();

  /** The most that it has asked for beyond its slots. */
  private int mostAhead;

  private long sequence;
  private boolean alive = true;

  private ModelWorker(
      World world, Cluster cluster, String pool, int slots, @Nullable Set<String> types) {
    this.world = world;
    this.cluster = cluster;
    this.pool = pool;
    this.slots = slots;
    this.types = types;
    timeline = world.timeline();
    name = "worker-" + cluster.workers.size();
  }

  static void start(
      World world, Cluster cluster, String pool, int slots, @Nullable Set<String> types) {
    ModelWorker worker = new ModelWorker(world, cluster, pool, slots, types);
    cluster.workers.put(worker.name, worker);
    worker.poll();
  }

  boolean runs(Token token) {
    return alive && executing.contains(token);
  }

  private void poll() {
    if (world.faults().strikes(Kind.WORKER_DEATH)) {
      timeline.trace(name, "dies");
      alive = false;
      start(world, cluster, pool, slots, types);
      return;
    }
    long number = ++sequence;
    int ahead = types == null && timeline.chance(0.3) ? timeline.upTo(2) : 0;
    mostAhead = Math.max(mostAhead, ahead);
    Poll poll =
        new Poll(
            name, slots, new LinkedHashSet<>(held), WAIT_MS, number, types, false, null, ahead);
    Consumer<Poll.Reply> reply =
        answer -> {
          timeline.check(
              answer instanceof Poll.Work || number != sequence || !alive,
              "the newest poll of %s is refused",
              name);
          if (answer instanceof Poll.Work work && !world.faults().strikes(Kind.REPLY_LOST)) {
            var unused =
                Payloads.collect(
                        cluster.partitions(),
                        work,
                        (call, ms) ->
                            timeline.after(
                                ms, () -> call.completeExceptionally(new TimeoutException())))
                    .thenAccept(
                        whole -> timeline.after(1, () -> ifAwaited(number, () -> take(whole))));
          }
        };
    // At least every other poll finds the newest pool, so a live worker's lease never ends there.
    Optional<Owner> home =
        number % 2 == 0 ? cluster.route(world.home(pool)) : cluster.newest(world.home(pool));
    home.ifPresent(owner -> owner.later(1, () -> owner.pool(pool).poll(poll, reply)));
    timeline.after(home.isPresent() ? GIVE_UP_MS : 300, () -> ifAwaited(number, this::poll));
  }

  private void ifAwaited(long number, Runnable work) {
    if (alive && number == sequence) {
      work.run();
    }
  }

  private void take(Poll.Work work) {
    timeline.trace(name, work);
    for (Token token : work.cancel()) {
      finish(new Call.Result(token, new Outcome(Event.FAILED, true, null, "interrupted", null)));
    }
    for (Assignment task : work.tasks()) {
      world.model().handedOut(task, name, pool);
      timeline.check(types == null || types.contains(task.type()), "%s got %s", name, task);
      if (held.add(task.token())) {
        execute(task);
      }
    }
    timeline.check(executing.size() <= slots + mostAhead, "%s has more tasks than slots", name);
    world.limits().executes(name, pool, executing);
    poll();
  }

  private void execute(Assignment task) {
    executing.add(task.token());
    Event event = task.type().equals(Workload.FAILING_TYPE) ? Event.FAILED : Event.SUCCEEDED;
    long takesMs = timeline.upTo(50);
    Long retryAfterMs = null;
    if (world.faults().strikes(Kind.ATTEMPT_TROUBLE)) {
      event =
          timeline.oneOf(
              List.of(event, event, Event.FAILED, Event.FAILED, Event.FATAL, Event.RELEASED));
      takesMs = timeline.upTo(timeline.oneOf(List.of(50, 1_000, 1_000, 5_000, 30_000)));
      retryAfterMs = timeline.chance(0.2) ? Long.valueOf(timeline.upTo(3_000)) : null;
    }
    Outcome outcome =
        event == Event.SUCCEEDED
            ? new Outcome(event, true, Bytes.utf8("true"), null, null)
            : new Outcome(event, true, null, "trouble", retryAfterMs);
    if (!FlowWorkload.owns(task.token().key())) {
      timeline.after(takesMs, () -> finish(new Call.Result(task.token(), outcome)));
      return;
    }
    if (timeline.chance(0.3)) {
      var unused =
          cluster
              .partitions()
              .callHome(
                  task.token().key(),
                  new Call.Report(List.of(FlowWorkload.progress(task.token()))));
    }
    // Flows have many attempts, and would seldom get far with as much trouble as others have.
    boolean troubled = event != Event.SUCCEEDED && timeline.chance(0.3);
    Call.Result result =
        troubled ? new Call.Result(task.token(), outcome) : FlowWorkload.handle(task);
    timeline.after(Math.min(takesMs, 1_000), () -> finish(result));
  }

  private void finish(Call.Result result) {
    if (executing.remove(result.token())) {
      report(result);
    }
  }

  private void report(Call.Result result) {
    if (!alive) {
      return;
    }
    Token token = result.token();
    Futures.listen(
        cluster
            .partitions()
            .callHome(token.key(), new Call.Report(List.of(result), timeline.chance(0.3))),
        accepted -> {
          world.model().resultAnswered(token, accepted.get(0));
          held.remove(token);
        },
        error -> timeline.after(300, () -> report(result)));
  }
}
