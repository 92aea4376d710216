package dev.scheduler.core.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The worker protocol for one worker: its open poll, what it holds, and its lease. */
public final class WorkerSession {
  /** A payload that takes room in the {@link PayloadBudget} waits this long for a poll. */
  static final long COLLECT_WITHIN_MS = 3_000;

  /** After its reply, a withheld payload has this long to get from its partition to the poll. */
  public static final long TRANSFER_WITHIN_MS = 2_000;

  /** For how long after the first renewal since a worker's last poll further ones have effect. */
  public static final long LONGEST_RENEWAL_MS = 60_000;

  /** How long a worker may hold no tasks ahead, after it was granted a fragile one. */
  private static final long STRICT_MS = 10_000;

  private static final long NEVER = Long.MAX_VALUE;
  private static final long TICK_MS = 1_000;
  private static final long REPLY_BYTES = 8 << 20;

  private static final Outcome MISSING =
      Outcome.declared(Event.LOST, "the worker's poll no longer lists the attempt");
  private static final Outcome LOST =
      Outcome.declared(Event.LOST, "worker lost: it was silent for a whole lease");
  private static final Outcome NOT_TAKEN =
      Outcome.declared(Event.RELEASED, "the worker did not take it");

  /** Where a session's messages go. */
  public interface Outbox {
    void vacancy(Vacancy vacancy);

    void toPartition(int partition, PoolRequest.Body request);

    /** The session no longer has these payloads, which were too large to go uncounted. */
    void unloaded(List<Token> tokens);

    /** An attempt goes into a reply for the first time. */
    default void handingOut(Assignment work) {}
  }

  /** Where a live attempt is on its way to the worker. */
  private enum Phase {
    /** Started, and waiting for a poll. */
    QUEUED,
    /** Sent in a reply, or inherited from an earlier session, but not yet listed. */
    UNCONFIRMED,
    /** Its reply was lost, and its partition is being asked for it again. */
    FETCHING,
    LISTED,
    /** Its partition has been asked to end it. */
    ABANDONED
  }

  /** What is known of a token that is not live but that the worker may hold. */
  private enum Stray {
    UNVERIFIED,
    STALE,
    REPORTED
  }

  private final String worker;
  private final Outbox outbox;
  private final Map<Token, Held> held = new LinkedHashMap<>();
  private final Map<Token, Stray> strays = new LinkedHashMap<>();

  /** The tokens that every reply names in {@code cancel}. */
  private final Set<Token> toStop = new LinkedHashSet<>();

  private final List<Held> queued = new ArrayList<>();

  /** When each payload came that the pool counts, until the pool is told that it has gone. */
  private final Map<Token, Long> carriedSinceMs = new LinkedHashMap<>();

  private final Refetches refetches = new Refetches();
  private final Requests requests;

  private long leaseMs;
  private @Nullable Poll last;
  private @Nullable Consumer<Poll.Reply> open;
  private long sequence = Long.MIN_VALUE;
  private boolean newStop;
  private boolean retire;
  private @Nullable Vacancy told;
  private long strictUntilMs = Long.MIN_VALUE;
  private long answerByMs;
  private long heardAtMs;
  private long tickedAtMs;
  private long renewedSinceMs = NEVER;

  /** Times are those of a clock that never steps. */
  public WorkerSession(String worker, int partitions, long leaseMs, Outbox outbox, long nowMs) {
    this.worker = worker;
    this.leaseMs = leaseMs;
    this.outbox = outbox;
    requests = new Requests(worker, partitions);
    heardAtMs = nowMs;
    tickedAtMs = nowMs;
  }

  public void lease(long newLeaseMs, long nowMs) {
    // The worker chose its wait by the old lease, so a shorter one counts from the end of that
    // wait.
    heardAtMs = newLeaseMs < leaseMs ? Math.max(nowMs, answerByMs) : heardAtMs;
    leaseMs = newLeaseMs;
  }

  /**
   * Starts the lease afresh, since polls may have been lost through no fault of the worker's (rule
   * 18).
   */
  public void restartLease(long nowMs) {
    renewedSinceMs = NEVER;
    extendLease(nowMs);
  }

  /**
   * Renews the lease while another instance is silent, so that a worker that polls through it can
   * find another. Renewals stop having effect, or a dead worker would keep its attempts for as long
   * as that instance is neither heard nor put out.
   */
  public void renew(long nowMs) {
    renewedSinceMs = Math.min(renewedSinceMs, nowMs);
    if (nowMs - renewedSinceMs <= LONGEST_RENEWAL_MS) {
      extendLease(nowMs);
    }
  }

  private void extendLease(long nowMs) {
    if (!silent(nowMs) || holdsAttempts()) {
      heardAtMs = Math.max(heardAtMs, nowMs);
    }
  }

  /** Gives the worker no more tasks, and tells it to finish what it holds and exit. */
  public void retire(long nowMs) {
    if (!retire && attendance(nowMs) != Attendance.LEFT) {
      retire = true;
      newStop = true;
      settle(nowMs);
    }
  }

  /** Makes these the worker's live attempts, and returns how many it had wrong. */
  public int correct(List<RunningAttempt> attempts, long nowMs) {
    List<AttemptChange> missed = new ArrayList<>();
    Set<Token> gone = new LinkedHashSet<>(held.keySet());
    for (RunningAttempt attempt : attempts) {
      Held known = held.get(attempt.token());
      gone.remove(attempt.token());
      if (known == null || (attempt.cancelled() && !known.cancelled)) {
        missed.add(new AttemptChange.Live(attempt, null));
      }
    }
    gone.forEach(token -> missed.add(new AttemptChange.Ended(token, worker, false)));
    if (!missed.isEmpty()) {
      apply(missed, nowMs);
    }
    return missed.size();
  }

  public Attendance attendance(long nowMs) {
    if (last != null && last.leaving()) {
      return Attendance.LEFT;
    }
    return last == null || silent(nowMs) ? Attendance.SILENT : Attendance.PRESENT;
  }

  /** The worker's slots, or 0 once it has left or gone silent. */
  public int slots(long nowMs) {
    return attendance(nowMs) == Attendance.PRESENT && !retire ? requireNonNull(last).slots() : 0;
  }

  public void poll(Poll poll, Consumer<Poll.Reply> reply, long nowMs) {
    if (poll.sequence() != null) {
      if (poll.sequence() < sequence) {
        reply.accept(new Poll.Outdated(sequence));
        return;
      }
      sequence = poll.sequence();
    }
    answer(List.of());
    // Whoever polls under the name of a worker that has left is another process.
    retire &= last == null || !last.leaving();
    last = nowMs < strictUntilMs ? poll.strict() : poll;
    open = reply;
    renewedSinceMs = NEVER;
    heardAtMs = nowMs;
    answerByMs = poll.leaving() ? nowMs : nowMs + Math.min(poll.waitMs(), leaseMs / 2);
    strays.keySet().retainAll(poll.running());
    toStop.retainAll(poll.running());
    refetches.clear();
    for (Held attempt : held.values()) {
      reconcile(attempt, poll);
    }
    for (Token token : poll.running()) {
      if (!held.containsKey(token)
          && strays.computeIfAbsent(token, any -> Stray.UNVERIFIED) == Stray.UNVERIFIED) {
        requests.verify(token, false);
      }
    }
    settle(nowMs);
  }

  public void apply(List<AttemptChange> all, long nowMs) {
    if (held.isEmpty()) {
      tickedAtMs = nowMs;
    }
    for (AttemptChange change : all) {
      if (change instanceof AttemptChange.Live live) {
        live(live);
        if (live.work() != null && live.work().fragile()) {
          strictUntilMs = nowMs + STRICT_MS;
          last = last == null ? null : last.strict();
        }
        if (live.work() != null && Cargo.counts(live.work().bytes())) {
          carriedSinceMs.putIfAbsent(live.attempt().token(), nowMs);
        }
      } else if (change instanceof AttemptChange.Ended ended) {
        ended(ended);
      }
    }
    settle(nowMs);
  }

  public void tick(long nowMs) {
    // Polls could not be heard during this process's own pause, so the lease starts afresh (rule
    // 18).
    if (!held.isEmpty() && nowMs - tickedAtMs > 2 * TICK_MS) {
      restartLease(nowMs);
    }
    tickedAtMs = nowMs;
    settle(nowMs);
  }

  public long nextTickMs(long nowMs) {
    long leaseEndMs = silent(nowMs) ? nowMs + TICK_MS : heardAtMs + leaseMs;
    long nextMs = held.isEmpty() ? leaseEndMs : Math.min(leaseEndMs, tickedAtMs + TICK_MS);
    return open == null ? nextMs : Math.min(nextMs, answerByMs);
  }

  public boolean silent(long nowMs) {
    return open == null && nowMs - heardAtMs >= leaseMs;
  }

  public boolean holdsAttempts() {
    return !held.isEmpty();
  }

  /**
   * Gives up a silent worker's attempts. The pool must have fenced since it fell silent (rule 17).
   */
  public void declareLost(long nowMs) {
    if (silent(nowMs)) {
      for (Held attempt : held.values()) {
        boolean taken = attempt.handouts > 0 || attempt.phase == Phase.LISTED;
        abandon(attempt, requireNonNullElse(attempt.outcome, taken ? LOST : NOT_TAKEN));
      }
      requests.send(outbox);
    }
  }

  private void reconcile(Held attempt, Poll poll) {
    if (attempt.outcome != null) {
      abandon(attempt, attempt.outcome);
    } else if (poll.running().contains(attempt.token)) {
      attempt.phase = Phase.LISTED;
      attempt.work = null;
      if (attempt.cancelled) {
        newStop |= toStop.add(attempt.token);
      }
    } else if (attempt.phase == Phase.LISTED || attempt.handouts > 1) {
      abandon(attempt, MISSING);
    } else if (attempt.phase != Phase.QUEUED) {
      // Only the partition knows for sure that its result has not been accepted meanwhile.
      attempt.phase = Phase.FETCHING;
      refetches.add(attempt.token);
    }
  }

  private void live(AttemptChange.Live live) {
    Token token = live.attempt().token();
    Held attempt = held.get(token);
    boolean wanted =
        attempt == null
            || attempt.phase == Phase.FETCHING
            || (attempt.phase == Phase.UNCONFIRMED && attempt.handouts == 0);
    if (attempt == null) {
      attempt = new Held(token, strays.remove(token) != null ? Phase.LISTED : Phase.UNCONFIRMED);
      held.put(token, attempt);
      if (live.work() == null && open != null && !requireNonNull(last).running().contains(token)) {
        // The attempt started as the pool moved, and must not wait for the open poll to run out.
        reconcile(attempt, last);
      }
    }
    if (live.work() != null && wanted && attempt.phase != Phase.LISTED) {
      attempt.phase = Phase.QUEUED;
      attempt.work = live.work();
      queued.add(attempt);
    }
    attempt.cancelled |= live.attempt().cancelled();
    if (attempt.cancelled && attempt.withWorker()) {
      newStop |= toStop.add(token);
    }
  }

  private void ended(AttemptChange.Ended ended) {
    Token token = ended.token();
    Held attempt = held.remove(token);
    boolean withWorker = attempt != null ? attempt.withWorker() : strays.containsKey(token);
    if (attempt != null) {
      attempt.phase = Phase.ABANDONED;
      attempt.work = null;
    }
    if (ended.reported()) {
      toStop.remove(token);
      if (withWorker) {
        // A poll that left before the result was answered will still list it.
        strays.put(token, Stray.REPORTED);
      }
    } else {
      // The pool has set this slot aside, and must hear again what the worker can take.
      told = null;
      if (withWorker && strays.get(token) != Stray.REPORTED) {
        strays.put(token, Stray.STALE);
        newStop |= toStop.add(token);
      }
    }
  }

  /**
   * Answers the open poll if there is a reason to, and tells the pool and partitions what follows.
   */
  private void settle(long nowMs) {
    if (open != null) {
      List<Assignment> tasks = handOut(requireNonNull(last), nowMs);
      if (!tasks.isEmpty() || newStop || nowMs >= answerByMs) {
        answer(tasks);
      }
    }
    unload(nowMs);
    refetches.ask(this::fetching, carriedSinceMs.size(), requests);
    Vacancy vacancy = open == null ? Vacancy.NONE : vacancy(requireNonNull(last));
    if (!vacancy.equals(told)) {
      told = vacancy;
      outbox.vacancy(vacancy);
    }
    requests.send(outbox);
  }

  /**
   * Tells the pool which counted payloads have gone. An attempt that no poll collects in time is
   * handed back, since its payload keeps other workers' tasks from starting.
   */
  private void unload(long nowMs) {
    if (carriedSinceMs.isEmpty()) {
      return;
    }
    List<Token> gone = new ArrayList<>();
    carriedSinceMs.forEach(
        (token, sinceMs) -> {
          Held attempt = held.get(token);
          if (attempt == null || attempt.phase != Phase.QUEUED) {
            if (attempt == null || !attempt.inTransfer(nowMs)) {
              gone.add(token);
            }
          } else if (nowMs - sinceMs >= COLLECT_WITHIN_MS) {
            abandon(attempt, NOT_TAKEN);
            gone.add(token);
          }
        });
    if (!gone.isEmpty()) {
      gone.forEach(carriedSinceMs::remove);
      outbox.unloaded(gone);
    }
  }

  private boolean fetching(Token token) {
    Held attempt = held.get(token);
    return attempt != null && attempt.phase == Phase.FETCHING;
  }

  private Vacancy vacancy(Poll poll) {
    int occupied = (int) strays.values().stream().filter(stray -> stray != Stray.REPORTED).count();
    // The news of an end may have been lost, and a dedicated worker must not change tenants then.
    boolean lingering = occupied > 0 || (poll.ahead() == null && !held.isEmpty());
    return new Vacancy(
        poll.leaving() || retire ? 0 : poll.capacity() - occupied, poll.types(), lingering);
  }

  private List<Assignment> handOut(Poll poll, long nowMs) {
    queued.removeIf(attempt -> attempt.phase != Phase.QUEUED);
    if (queued.isEmpty()) {
      return List.of();
    }
    Vacancy vacancy = vacancy(poll);
    int room = vacancy.capacity() - (held.size() - queued.size());
    List<Assignment> tasks = new ArrayList<>();
    long bytes = 0;
    for (Held attempt : queued) {
      Assignment work = requireNonNull(attempt.work);
      if (tasks.size() >= room || attempt.cancelled || !vacancy.takes(work.type())) {
        abandon(attempt, NOT_TAKEN);
      } else if (bytes < REPLY_BYTES) {
        bytes += work.bytes();
        tasks.add(work);
        attempt.transferEndsMs =
            work.withheldBytes() > 0 ? nowMs + TRANSFER_WITHIN_MS : Long.MIN_VALUE;
        attempt.phase = Phase.UNCONFIRMED;
        attempt.work = null;
        if (attempt.handouts++ == 0) {
          outbox.handingOut(work);
        }
      }
    }
    return tasks;
  }

  private void answer(List<Assignment> tasks) {
    if (open != null) {
      open.accept(
          new Poll.Work(
              tasks, List.copyOf(toStop), retire, leaseMs, requireNonNull(last).ahead() != null));
      open = null;
      newStop = false;
    }
  }

  private void abandon(Held attempt, Outcome outcome) {
    attempt.phase = Phase.ABANDONED;
    attempt.outcome = outcome;
    attempt.work = null;
    requests.abandon(attempt.token, outcome);
  }

  /** A live attempt of this worker. */
  private static final class Held {
    final Token token;
    Phase phase;
    int handouts;
    boolean cancelled;
    long transferEndsMs = Long.MIN_VALUE;
    @Nullable Assignment work;
    @Nullable Outcome outcome;

    Held(Token token, Phase phase) {
      this.token = token;
      this.phase = phase;
    }

    /** Whether its payload may still be on its way, and so keeps its room in the budget. */
    boolean inTransfer(long nowMs) {
      return phase == Phase.UNCONFIRMED && nowMs < transferEndsMs;
    }

    boolean withWorker() {
      return phase == Phase.UNCONFIRMED || phase == Phase.LISTED;
    }
  }
}
