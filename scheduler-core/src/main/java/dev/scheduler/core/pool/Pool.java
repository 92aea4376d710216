package dev.scheduler.core.pool;

import dev.scheduler.core.grid.Dispatch;
import dev.scheduler.core.grid.Grid;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pool's talk with the partitions: keeps their offers and attempts, and sends them its grants.
 */
public final class Pool {
  /** How long a grant or a resync may go unanswered before the pool asks again (rule 16). */
  private static final long PATIENCE_MS = 5_000;

  /** Where a pool's messages go. */
  public interface Outbox {
    void toPartition(int partition, PoolRequest.Body request);

    void toWorker(String worker, List<AttemptChange> changes);

    void retire(String worker);

    /** As {@link Grid.Orders#bind}. */
    void bind(String worker, String tenant);
  }

  private final Outbox outbox;
  private final Dispatch dispatch;
  private final List<Source> sources;
  private final PayloadBudget.Account account;
  private final Cargo cargo;
  private final Handfuls handfuls;
  private long lastGrant;
  private long allocatingAtMs;

  /** A pool that has no bound on its payloads. */
  public Pool(int partitions, Outbox outbox, long nowMs) {
    this(partitions, outbox, new PayloadBudget(Long.MAX_VALUE).open(() -> {}), nowMs);
  }

  /**
   * Starts knowing nothing, and asks each partition for all that it has.
   *
   * @param account must bring about a call of {@link #allocate} when it wakes
   */
  public Pool(int partitions, Outbox outbox, PayloadBudget.Account account, long nowMs) {
    this.outbox = outbox;
    this.account = account;
    cargo = new Cargo(account);
    handfuls = new Handfuls(outbox::toWorker);
    dispatch = new Dispatch(partitions, new Orders(), nowMs);
    sources =
        IntStream.range(0, partitions).mapToObj(partition -> new Source(partition, nowMs)).toList();
    sources.forEach(source -> resync(source, false, nowMs));
  }

  /** Takes the settings, and what workers can be given. */
  public Dispatch dispatch() {
    return dispatch;
  }

  /** How many due tasks wait for a slot. */
  public long ready() {
    return dispatch.ready();
  }

  public int running() {
    return sources.stream().mapToInt(source -> source.attempts.size()).sum();
  }

  /** Whether some partition has yet to name its running attempts. */
  public boolean reconciling() {
    return sources.stream().anyMatch(source -> !source.reconciled);
  }

  /** A partition has another owner or none, so what was on its way may be lost. */
  public void moved(int partition, long nowMs) {
    resync(sources.get(partition), false, nowMs);
  }

  /** A worker's session no longer has the payloads of these attempts. */
  public void unloaded(List<Token> tokens) {
    tokens.forEach(cargo::unloaded);
  }

  /** Whether one of these tokens names a live attempt of this worker. */
  public boolean runsAny(String worker, Set<Token> tokens) {
    return tokens.stream()
        .map(token -> home(token).attempts.get(token))
        .anyMatch(attempt -> attempt != null && attempt.worker().equals(worker));
  }

  /** Takes an update in, and returns whether it shows that an earlier message was lost. */
  public boolean update(Update update, long nowMs) {
    if (update.count() > sources.size()) {
      // The partition has split. This pool ends when its own home does, and its successor asks
      // again.
      return false;
    }
    dispatch.setTime(nowMs);
    Source source = sources.get(update.partition());
    if (update.epoch() < source.epoch
        || (update.epoch() == source.epoch && update.number() <= source.number)) {
      return false;
    }
    boolean full = update.previous() == Update.FULL;
    if (!full && (update.epoch() != source.epoch || update.previous() != source.number)) {
      boolean lost = source.synced && update.epoch() == source.epoch;
      if (source.synced) {
        resync(source, false, nowMs);
      }
      return lost;
    }

    boolean lost = source.provesLoss(update);
    source.learnSizes(update);
    Map<String, List<AttemptChange>> byWorker = new LinkedHashMap<>();
    Consumer<AttemptChange> pass =
        change -> byWorker.computeIfAbsent(change.worker(), any -> new ArrayList<>()).add(change);
    // A new owner has heard of no grant, and will answer none.
    long lastVoidGrant = update.epoch() == source.epoch ? update.grantsSeen() : lastGrant;
    source.epoch = update.epoch();
    source.number = update.number();
    boolean unsplit = update.count() != 0 && update.count() < sources.size();
    for (AttemptChange change : update.changes()) {
      // A parent speaks for its heir's attempts until the heir has spoken.
      Source home = unsplit ? home(change.token()) : source;
      if (!home.equals(source) && home.epoch != 0) {
        continue;
      }
      track(home, change);
      pass.accept(change);
      if (change instanceof AttemptChange.Live live && live.work() != null) {
        cargo.arrived(live.work(), nowMs);
      }
    }
    byWorker.forEach((worker, changes) -> handfuls.pass(worker, changes, nowMs));
    byWorker.clear();
    update.answered().forEach(number -> settle(source, number, true));
    if (full) {
      replaceAll(source, update, lastVoidGrant, pass);
    }
    if (source.synced) {
      update
          .offers()
          .forEach(
              (queue, count) ->
                  dispatch.offer(
                      queue,
                      source.partition,
                      Math.max(0, count - source.unseen(queue, update.grantsSeen()))));
    }
    byWorker.forEach((worker, changes) -> handfuls.pass(worker, changes, nowMs));
    return lost;
  }

  /**
   * Hands over the tasks that have waited too long for others, and returns how long until more
   * have.
   */
  public long handOver(long nowMs) {
    return handfuls.releaseOverdue(nowMs);
  }

  /** The live attempts that have been passed on, by worker. */
  public Map<String, List<RunningAttempt>> attempts() {
    return allAttempts()
        .filter(attempt -> !handfuls.holds(attempt))
        .collect(Collectors.groupingBy(RunningAttempt::worker));
  }

  /** The counts of each tenant that has tasks or slots. */
  public Map<String, Usage> usage(long nowMs) {
    dispatch.setTime(nowMs);
    return dispatch.usage(
        allAttempts()
            .collect(
                Collectors.groupingBy(attempt -> attempt.queue().tenant(), Collectors.counting())));
  }

  /** Grants ready tasks to free slots, and returns how long until a rate admits more. */
  public long allocate(long nowMs) {
    dispatch.setTime(nowMs);
    allocatingAtMs = nowMs;
    long sleepMs = account.beginTurn() ? takeTurn() : dispatch.allocate();
    handfuls.allocated(nowMs);
    return sleepMs;
  }

  private long takeTurn() {
    dispatch.retryDeferred();
    long sleepMs = dispatch.allocate();
    account.endTurn();
    return sleepMs;
  }

  /**
   * Asks again where an answer is overdue. To be called every second, with an allocation after it.
   */
  public void tick(long nowMs) {
    dispatch.setTime(nowMs);
    dispatch.tick();
    allocatingAtMs = nowMs;
    cargo.forgetOld(nowMs);
    // The account's wake-up call may have been lost, and other pools wait behind this one.
    if (account.beginTurn()) {
      takeTurn();
      handfuls.allocated(nowMs);
    }
    handOver(nowMs);
    for (Source source : sources) {
      boolean overdue =
          (source.synced && source.reconciled)
              ? source.grants.values().stream()
                  .anyMatch(granted -> Math.abs(nowMs - granted.atMs()) > PATIENCE_MS)
              : Math.abs(nowMs - source.askedAtMs) > PATIENCE_MS;
      if (overdue) {
        resync(source, true, nowMs);
      }
    }
  }

  private Source home(Token token) {
    return sources.get(token.home(sources.size()));
  }

  private Stream<RunningAttempt> allAttempts() {
    return sources.stream().flatMap(source -> source.attempts.values().stream());
  }

  private void resync(Source source, boolean overdue, long nowMs) {
    long number = source.nextResync(overdue);
    source.synced = false;
    source.askedAtMs = nowMs;
    dispatch.withdraw(source.partition);
    source.grants.keySet().forEach(cargo::settled);
    // The partition may be away for long, and the slots can serve others meanwhile. But the grants
    // may have started, so they go on counting where a limit depends on it.
    source.grants.values().stream()
        .map(Source.Granted::grant)
        .filter(grant -> !dispatch.strict(grant.queue()))
        .toList()
        .forEach(grant -> settle(source, grant.number(), false));
    outbox.toPartition(source.partition, new PoolRequest.Resync(lastGrant, number));
  }

  private void replaceAll(
      Source source, Update update, long lastVoidGrant, Consumer<AttemptChange> pass) {
    source.synced = true;
    source.reconciled |= source.answersThisPool(update);
    dispatch.withdraw(source.partition);
    source.grants.keySet().stream()
        .filter(number -> number <= lastVoidGrant)
        .toList()
        .forEach(number -> settle(source, number, false));

    Map<Token, RunningAttempt> gone = new LinkedHashMap<>(source.attempts);
    for (AttemptChange change : update.changes()) {
      gone.remove(change.token());
    }
    for (RunningAttempt attempt : gone.values()) {
      AttemptChange ended = new AttemptChange.Ended(attempt.token(), attempt.worker(), false);
      track(source, ended);
      pass.accept(ended);
    }
    dispatch.certain(!reconciling());
  }

  /** Ends a grant. If it is {@code answered}, its starts have been counted one by one. */
  private void settle(Source source, long number, boolean answered) {
    Source.Granted granted = source.grants.remove(number);
    if (granted != null) {
      cargo.settled(number);
      PoolRequest.Grant grant = granted.grant();
      handfuls.settled(grant);
      dispatch.grant(grant.worker(), grant.queue(), -grant.count());
      dispatch.useRate(grant.queue(), answered ? -grant.count() : 0);
    }
  }

  private void track(Source source, AttemptChange change) {
    if (change instanceof AttemptChange.Live live) {
      if (source.attempts.put(live.attempt().token(), live.attempt()) == null) {
        dispatch.occupy(live.worker(), live.attempt().queue(), 1);
        dispatch.useRate(live.attempt().queue(), live.work() == null ? 0 : 1);
      }
    } else if (change instanceof AttemptChange.Ended ended) {
      RunningAttempt attempt = source.attempts.get(ended.token());
      if (attempt != null && attempt.worker().equals(ended.worker())) {
        source.attempts.remove(ended.token());
        if (!ended.reported()) {
          dispatch.linger(attempt.worker());
        }
        dispatch.occupy(attempt.worker(), attempt.queue(), -1);
      }
    }
  }

  private final class Orders implements Grid.Orders {
    @Override
    public int admit(QueueKey queue, int partition, int count) {
      return cargo.admit(sources.get(partition).payloadBytes(queue), count);
    }

    @Override
    public void start(QueueKey queue, int partition, String worker, int count) {
      PoolRequest.Grant grant =
          new PoolRequest.Grant(
              ++lastGrant,
              queue,
              worker,
              count,
              sources.get(partition).payloadBytes(queue),
              sources.get(partition).epoch);
      cargo.granted(grant);
      handfuls.granted(grant);
      sources.get(partition).grants.put(grant.number(), new Source.Granted(grant, allocatingAtMs));
      dispatch.grant(worker, queue, count);
      dispatch.useRate(queue, count);
      outbox.toPartition(partition, grant);
    }

    @Override
    public void retire(String worker) {
      outbox.retire(worker);
    }

    @Override
    public void bind(String worker, String tenant) {
      outbox.bind(worker, tenant);
    }
  }
}
