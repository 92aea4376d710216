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
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pool's talk with the partitions: keeps their offers and attempts, and sends them its grants.
 */
public final class Pool {
  /** How long a grant or a resync may go unanswered before it counts as lost (rule 16). */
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
  private long lastGrant;
  private long allocatingAtMs;

  /** Starts knowing nothing, and asks each partition for all that it has. */
  public Pool(int partitions, Outbox outbox, long nowMs) {
    this.outbox = outbox;
    dispatch = new Dispatch(partitions, new Orders(), nowMs);
    sources = IntStream.range(0, partitions).mapToObj(Source::new).toList();
    sources.forEach(source -> resync(source, nowMs));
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
    return sources.stream().anyMatch(source -> source.epoch == 0);
  }

  /** A partition has another owner or none, so what was on its way may be lost. */
  public void moved(int partition, long nowMs) {
    sources.get(partition).overdueAsks = 0;
    resync(sources.get(partition), nowMs);
  }

  /** Takes an update in, and returns whether it shows that an earlier message was lost. */
  public boolean update(Update update, long nowMs) {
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
        resync(source, nowMs);
      }
      return lost;
    }

    // One that had to be asked more often was away, and had lost nothing.
    boolean mended = full && source.overdueAsks == 1;
    Map<String, List<AttemptChange>> byWorker = new LinkedHashMap<>();
    Consumer<AttemptChange> pass =
        change -> byWorker.computeIfAbsent(change.worker(), any -> new ArrayList<>()).add(change);
    // A new owner has heard of no grant, and will answer none.
    long lastVoidGrant = update.epoch() == source.epoch ? update.grantsSeen() : lastGrant;
    source.epoch = update.epoch();
    source.number = update.number();
    for (AttemptChange change : update.changes()) {
      track(source, change);
      pass.accept(change);
    }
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
    byWorker.forEach(outbox::toWorker);
    return mended;
  }

  /** The live attempts, by worker. */
  public Map<String, List<RunningAttempt>> attempts() {
    return allAttempts().collect(Collectors.groupingBy(RunningAttempt::worker));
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
    return dispatch.allocate();
  }

  /**
   * Asks again where an answer is overdue. To be called every second, with an allocation after it.
   */
  public void tick(long nowMs) {
    dispatch.setTime(nowMs);
    dispatch.tick();
    for (Source source : sources) {
      boolean overdue =
          source.synced
              ? source.grants.values().stream()
                  .anyMatch(granted -> Math.abs(nowMs - granted.atMs()) > PATIENCE_MS)
              : Math.abs(nowMs - source.askedAtMs) > PATIENCE_MS;
      if (overdue) {
        resync(source, nowMs);
        source.overdueAsks++;
      }
    }
  }

  private Stream<RunningAttempt> allAttempts() {
    return sources.stream().flatMap(source -> source.attempts.values().stream());
  }

  private void resync(Source source, long nowMs) {
    source.synced = false;
    source.askedAtMs = nowMs;
    dispatch.withdraw(source.partition);
    // The partition may be away for long, and the slots can serve others meanwhile. But the grants
    // may have started, so they go on counting where a limit depends on it.
    source.grants.values().stream()
        .map(Source.Granted::grant)
        .filter(grant -> !dispatch.strict(grant.queue()))
        .toList()
        .forEach(grant -> settle(source, grant.number(), false));
    outbox.toPartition(source.partition, new PoolRequest.Resync(lastGrant));
  }

  private void replaceAll(
      Source source, Update update, long lastVoidGrant, Consumer<AttemptChange> pass) {
    source.synced = true;
    source.overdueAsks = 0;
    dispatch.withdraw(source.partition);
    source.grants.keySet().stream()
        .filter(number -> number <= lastVoidGrant)
        .toList()
        .forEach(number -> settle(source, number, false));

    Map<Token, RunningAttempt> gone = new LinkedHashMap<>(source.attempts);
    for (AttemptChange change : update.changes()) {
      gone.remove(
          change instanceof AttemptChange.Live live
              ? live.attempt().token()
              : ((AttemptChange.Ended) change).token());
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
      PoolRequest.Grant grant = granted.grant();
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
    public void start(QueueKey queue, int partition, String worker, int count) {
      PoolRequest.Grant grant = new PoolRequest.Grant(++lastGrant, queue, worker, count);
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
