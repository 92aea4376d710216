package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.model.task.Wait;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.RunningAttempts;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.query.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts and ends attempts (G2 to G4), and ends what runs or waits past its time. */
final class Attempts {
  /** After a takeover, results that were ready in time get this long to arrive. */
  private static final long TIMEOUT_GRACE_MS = 3_000;

  /** How long a worker that has slots to spare may wait for the answer to its results. */
  private static final long UNHURRIED_MS = 100;

  /** A grant starts no more tasks once their payloads have reached this size. */
  private static final long GRANT_BYTES = 1 << 20;

  private final PartitionContext context;
  private final PoolLinks links;
  private final Queues queues;
  private final QueueAdmission admission;
  private final RunningAttempts running;
  private final long timeoutsFromSteadyMs;

  Attempts(PartitionContext context, PoolLinks links, Queues queues, QueueAdmission admission) {
    this.admission = admission;
    this.context = context;
    this.links = links;
    this.queues = queues;
    running = context.memory().running();
    timeoutsFromSteadyMs = context.steadyMs() + TIMEOUT_GRACE_MS;
  }

  void receive(PoolRequest request) {
    if (!links.current(request)) {
      return;
    }
    String pool = request.pool();
    if (request.body() instanceof PoolRequest.Grant grant) {
      if (links.admit(grant)) {
        context.pending().add(() -> links.wanted(grant) ? start(grant) : Step.DONE);
      }
    } else if (request.body() instanceof PoolRequest.Resync resync) {
      links.resync(pool, resync);
    } else if (request.body() instanceof PoolRequest.Verify verify) {
      context
          .pending()
          .forEach(own(verify.tokens()), token -> verify(pool, verify, token), () -> {});
    } else if (request.body() instanceof PoolRequest.Abandon abandon) {
      context
          .pending()
          .forEach(own(abandon.tokens()), token -> abandon(pool, abandon, token), () -> {});
    }
  }

  /** A pool that has not heard of a split must not be told that the heir's attempts are over. */
  private List<Token> own(List<Token> tokens) {
    return tokens.stream().filter(token -> context.territory().has(token.key())).toList();
  }

  void collect(List<Token> tokens, Consumer<List<Assignment>> reply) {
    List<Assignment> live = new ArrayList<>();
    context.pending().forEach(tokens, token -> collect(token, live), () -> reply.accept(live));
  }

  private Step collect(Token token, List<Assignment> live) {
    RunningAttempt attempt = running.get(token);
    if (attempt == null) {
      return Step.DONE;
    } else if (!context.load(token.key()).done()) {
      return Step.AGAIN;
    }
    Task task = context.get(token.key());
    if (task != null && task.attempt() != null) {
      live.add(Assignment.of(attempt, task));
    }
    return Step.DONE;
  }

  void report(Call.Report report, Consumer<List<Boolean>> reply) {
    List<Call.Result> results = report.results();
    Boolean[] accepted = new Boolean[results.size()];
    List<Integer> indexes = IntStream.range(0, results.size()).boxed().toList();
    context
        .pending()
        .forEach(
            indexes,
            index -> {
              Call.Result result = results.get(index);
              boolean live = running.get(result.token()) != null;
              return report(result)
                  .thenDo(
                      () ->
                          accepted[index] =
                              result.outcome().event() == Event.PROGRESSED
                                  ? live
                                  : endedByResult(result.token()));
            },
            () -> {
              if (report.unhurried()) {
                context
                    .journal()
                    .afterCommitWithin(UNHURRIED_MS, () -> reply.accept(List.of(accepted)));
              } else {
                context.reply(reply, List.of(accepted));
              }
            });
  }

  /** When {@link #endOverdue} next has work. */
  long nextMs() {
    Lane expiry = context.memory().lane(new LaneKey.Expiry());
    long expiryMs =
        expiry == null || expiry.count() == 0 ? Long.MAX_VALUE : expiry.floor().atMs() + 1;
    long timeoutMs =
        running.all().isEmpty()
            ? Long.MAX_VALUE
            : Math.max(running.all().iterator().next().deadlineMs(), timeoutsFromMs());
    // Work that is overdue is waiting for a read or a commit, whose end wakes the partition.
    return Math.min(
        expiryMs > context.nowMs() ? expiryMs : Long.MAX_VALUE,
        timeoutMs > context.nowMs() ? timeoutMs : Long.MAX_VALUE);
  }

  void endOverdue() {
    long nowMs = context.nowMs();
    if (nowMs >= timeoutsFromMs()) {
      for (RunningAttempt attempt : running.overdue(nowMs)) {
        if (!context.journal().full() && context.load(attempt.token().key()).done()) {
          end(
              attempt,
              Outcome.declared(Event.TIMED_OUT, "timeout: the attempt ran past its deadline"));
        }
      }
    }
    Lane expiry = queues.held() ? null : context.memory().lane(new LaneKey.Expiry());
    while (expiry != null && expiry.floor().atMs() < nowMs && !context.journal().full()) {
      Task task = context.loader().first(expiry);
      if (task == null || !expire(task).done()) {
        return;
      }
    }
  }

  private long timeoutsFromMs() {
    return context.nowMs() + timeoutsFromSteadyMs - context.steadyMs();
  }

  /** Starts as many of a grant's tasks as memory has. It waits for a read only if that is none. */
  private Step start(PoolRequest.Grant grant) {
    Lane lane = queues.held() ? null : context.memory().lane(new LaneKey.Due(grant.queue()));
    int started = 0;
    long bytes = 0;
    while (lane != null && started < grant.count() && lane.floor().atMs() <= context.nowMs()) {
      context.memory().serve(lane);
      Task task = context.journal().full() ? null : context.loader().first(lane);
      if (task != null && started > 0 && bytes + Assignment.bytesOf(task) > GRANT_BYTES) {
        break;
      }
      boolean tooLate = task != null && context.nowMs() > task.expiresAtMs();
      if (task != null && !tooLate && !links.fits(grant, task)) {
        break;
      }
      if (task == null || !(tooLate ? expire(task) : start(task, grant.worker())).done()) {
        if (started == 0) {
          return Step.AGAIN;
        }
        break;
      }
      if (!tooLate) {
        started++;
        bytes += Assignment.bytesOf(task);
      }
    }
    if (started > 0) {
      admission.served(grant.queue());
    }
    links.answer(grant);
    return Step.DONE;
  }

  private Step start(Task pending, String worker) {
    Task task = context.lifecycle().start(pending, worker);
    return context
        .put(Event.STARTED, task)
        .thenDo(
            () -> {
              RunningAttempt attempt = requireNonNull(running.of(task.key()));
              Assignment work = Assignment.of(attempt, task);
              boolean direct =
                  work.bytes() > PayloadBudget.SMALL_BYTES && context.state().format().allows(2);
              links.tell(
                  task.spec().pool(),
                  new AttemptChange.Live(attempt, direct ? work.withheld() : work));
            });
  }

  private Step expire(Task task) {
    Wait wait = task.waiting();
    return wait != null && !wait.forDependencies()
        ? context.flows().waits.lapse(task)
        : context.put(Event.EXPIRED, context.lifecycle().expire(task));
  }

  /** Ends the attempt if it is live. A result that comes later changes no task. */
  private Step report(Call.Result result) {
    Token token = result.token();
    if (!context.load(token.key()).done()) {
      return Step.AGAIN;
    }
    RunningAttempt attempt = running.get(token);
    Task task = context.get(token.key());
    if (attempt != null) {
      return result.news() == null || task == null || task.attempt() == null
          ? end(attempt, result.outcome())
          : hear(attempt, task, result.outcome(), result.news());
    } else if (result.outcome().event() == Event.PROGRESSED) {
      return Step.DONE;
    }
    HistoryEntry end = task == null ? null : task.endOf(token.secret());
    if (task != null && end != null && !requireNonNull(end.ending()).reported()) {
      // The service ended this attempt, and its worker has only now stopped, which frees the slot.
      links.tell(task.spec().pool(), new AttemptChange.Ended(token, end.worker(), true));
    }
    return Step.DONE;
  }

  private Step hear(RunningAttempt attempt, Task task, Outcome outcome, News news) {
    return context
        .flows()
        .waits
        .hear(task, outcome, news)
        .thenDo(
            () -> {
              if (running.get(attempt.token()) == null) {
                links.tell(
                    attempt.queue().pool(),
                    new AttemptChange.Ended(
                        attempt.token(), attempt.worker(), outcome.event() != Event.PROGRESSED));
              }
            });
  }

  private boolean endedByResult(Token token) {
    Task task = context.get(token.key());
    HistoryEntry end = task == null ? null : task.endOf(token.secret());
    return end != null && requireNonNull(end.ending()).reported();
  }

  private Step end(RunningAttempt attempt, Outcome outcome) {
    TaskKey key = attempt.token().key();
    Task task = context.get(key);
    Step stored;
    if (task == null || task.attempt() == null) {
      context
          .observer()
          .damaged(
              "the stored row of running task "
                  + Names.quote(key.id())
                  + " of tenant "
                  + key.tenant()
                  + " is lost");
      stored =
          context.put(
              Event.DEAD,
              context.lifecycle().unreadable(key, "its stored row was lost while it ran"));
    } else {
      stored = context.put(outcome.event(), context.lifecycle().end(task, outcome));
    }
    return stored.thenDo(
        () ->
            links.tell(
                attempt.queue().pool(),
                new AttemptChange.Ended(attempt.token(), attempt.worker(), outcome.reported())));
  }

  private Step verify(String pool, PoolRequest.Verify verify, Token token) {
    RunningAttempt attempt = liveOrDenied(pool, verify.worker(), token);
    if (attempt == null) {
      return Step.DONE;
    }
    if (verify.resend() && !context.load(token.key()).done()) {
      return Step.AGAIN;
    }
    Task task = verify.resend() ? context.get(token.key()) : null;
    links.tell(
        pool,
        new AttemptChange.Live(
            attempt, task == null || task.attempt() == null ? null : Assignment.of(attempt, task)));
    return Step.DONE;
  }

  private Step abandon(String pool, PoolRequest.Abandon abandon, Token token) {
    RunningAttempt attempt = liveOrDenied(pool, abandon.worker(), token);
    return attempt == null
        ? Step.DONE
        : context.load(token.key()).then(() -> end(attempt, abandon.outcome()));
  }

  /** The attempt if it is live on this worker. Otherwise the pool is told that it is not. */
  private @Nullable RunningAttempt liveOrDenied(String pool, String worker, Token token) {
    RunningAttempt attempt = running.get(token);
    if (attempt != null && attempt.worker().equals(worker) && attempt.queue().pool().equals(pool)) {
      return attempt;
    }
    links.tell(pool, new AttemptChange.Ended(token, worker, false));
    return null;
  }
}
