package dev.scheduler.core.pool;

import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.task.RunningAttempt;
import dev.scheduler.core.task.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Matches the partitions' offers with the workers' free slots. */
public final class Pool {
  /** How long a grant or a resync may go unanswered before it counts as lost (rule 16). */
  private static final long PATIENCE_MS = 5_000;

  /** Where a pool's messages go. */
  public interface Outbox {
    void toPartition(int partition, PoolRequest.Body request);

    void toWorker(String worker, List<News> news);
  }

  private record Granted(PoolRequest.Grant grant, long atMs) {}

  private final Outbox outbox;
  private final Backlog backlog;
  private final List<Source> sources;
  private final Map<String, Seat> seats = new HashMap<>();

  /** The workers that may have free slots, the longest unserved first. */
  private final Set<Seat> hungry = new LinkedHashSet<>();

  private long lastGrant;

  /** Starts knowing nothing, and asks each partition for all that it has. */
  public Pool(int partitions, Outbox outbox, long nowMs) {
    this.outbox = outbox;
    backlog = new Backlog(partitions);
    sources = IntStream.range(0, partitions).mapToObj(Source::new).toList();
    sources.forEach(source -> resync(source, nowMs));
  }

  /** How many due tasks wait for a slot. */
  public long ready() {
    return backlog.ready();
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
    source.overdueAsks = full ? 0 : source.overdueAsks;
    Map<String, List<News>> byWorker = new LinkedHashMap<>();
    Consumer<News> pass =
        news -> byWorker.computeIfAbsent(news.worker(), any -> new ArrayList<>()).add(news);
    if (full) {
      // A new owner has heard of no grant, and will answer none.
      replaceAll(
          source, update, update.epoch() == source.epoch ? update.grantsSeen() : lastGrant, pass);
    }
    source.epoch = update.epoch();
    source.number = update.number();
    update.answered().forEach(number -> settle(source, number));
    for (News news : update.news()) {
      track(source, news);
      pass.accept(news);
    }
    if (source.synced) {
      update
          .offers()
          .forEach(
              (queue, count) ->
                  backlog.offer(
                      queue,
                      source.partition,
                      Math.max(0, count - source.unseen(queue, update.grantsSeen()))));
    }
    byWorker.forEach(outbox::toWorker);
    return mended;
  }

  public Appetite appetiteOf(String worker) {
    Seat seat = seats.get(worker);
    return seat == null ? Appetite.NONE : seat.appetite;
  }

  public void appetite(String worker, Appetite appetite) {
    Seat seat = seat(worker);
    seat.appetite = appetite;
    seat.capacity = appetite.capacity();
    hungry.add(seat);
  }

  /** Forgets a worker, unless it has attempts or grants. Returns whether it did. */
  public boolean forget(String worker) {
    Seat seat = seat(worker);
    if (seat.taken > 0) {
      return false;
    }
    seats.remove(worker);
    hungry.remove(seat);
    return true;
  }

  /** The live attempts, by worker. */
  public Map<String, List<RunningAttempt>> attempts() {
    return sources.stream()
        .flatMap(source -> source.attempts.values().stream())
        .collect(Collectors.groupingBy(RunningAttempt::worker));
  }

  /** Grants ready tasks to free slots. */
  public void allocate(long nowMs) {
    List<Seat> served = new ArrayList<>();
    for (Iterator<Seat> next = hungry.iterator(); next.hasNext() && backlog.ready() > 0; ) {
      Seat seat = next.next();
      if (fill(seat, nowMs) || seat.free() <= 0) {
        next.remove();
        served.add(seat);
      }
    }
    served.stream().filter(seat -> seat.free() > 0).forEach(hungry::add);
  }

  /** Asks again where an answer is overdue. */
  public void tick(long nowMs) {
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

  /** Grants runs as long as fairness allows, since a long run makes one large commit. */
  private boolean fill(Seat seat, long nowMs) {
    int share = Math.max(1, seat.free() / backlog.waitingTenants());
    boolean granted = false;
    while (seat.free() > 0) {
      Backlog.Run run = backlog.take(seat.appetite, Math.min(share, seat.free()));
      if (run == null) {
        break;
      }
      PoolRequest.Grant grant =
          new PoolRequest.Grant(++lastGrant, run.queue(), seat.worker, run.count());
      sources.get(run.partition()).grants.put(grant.number(), new Granted(grant, nowMs));
      seat.taken += run.count();
      outbox.toPartition(run.partition(), grant);
      granted = true;
    }
    return granted;
  }

  private void resync(Source source, long nowMs) {
    source.synced = false;
    source.askedAtMs = nowMs;
    backlog.withdraw(source.partition);
    // The partition may be away for long, and the slots can serve others meanwhile.
    List.copyOf(source.grants.keySet()).forEach(number -> settle(source, number));
    outbox.toPartition(source.partition, new PoolRequest.Resync(lastGrant));
  }

  private void replaceAll(Source source, Update update, long lastVoidGrant, Consumer<News> pass) {
    source.synced = true;
    backlog.withdraw(source.partition);
    source.grants.keySet().stream()
        .filter(number -> number <= lastVoidGrant)
        .toList()
        .forEach(number -> settle(source, number));
    Map<Token, RunningAttempt> gone = new LinkedHashMap<>(source.attempts);
    for (News news : update.news()) {
      gone.remove(
          news instanceof News.Live live ? live.attempt().token() : ((News.Ended) news).token());
    }
    for (RunningAttempt attempt : gone.values()) {
      News ended = new News.Ended(attempt.token(), attempt.worker(), false);
      track(source, ended);
      pass.accept(ended);
    }
  }

  private void settle(Source source, long number) {
    Granted granted = source.grants.remove(number);
    if (granted != null) {
      occupy(granted.grant().worker(), granted.grant().queue(), -granted.grant().count());
    }
  }

  private void track(Source source, News news) {
    if (news instanceof News.Live live) {
      if (source.attempts.put(live.attempt().token(), live.attempt()) == null) {
        occupy(live.worker(), live.attempt().queue(), 1);
      }
    } else if (news instanceof News.Ended ended) {
      RunningAttempt attempt = source.attempts.get(ended.token());
      if (attempt != null && attempt.worker().equals(ended.worker())) {
        source.attempts.remove(ended.token());
        occupy(attempt.worker(), attempt.queue(), -1);
        // The worker may still be running it. Its session will say what it can take.
        seat(attempt.worker()).capacity -= ended.reported() ? 0 : 1;
      }
    }
  }

  private void occupy(String worker, QueueKey queue, int change) {
    Seat seat = seat(worker);
    seat.taken += change;
    backlog.busy(queue.tenant(), change);
    if (change < 0) {
      hungry.add(seat);
    }
  }

  private Seat seat(String worker) {
    return seats.computeIfAbsent(worker, Seat::new);
  }

  /** One worker's slots. */
  private static final class Seat {
    final String worker;
    Appetite appetite = Appetite.NONE;
    int capacity;

    /** By live attempts and unanswered grants. */
    int taken;

    Seat(String worker) {
      this.worker = worker;
    }

    int free() {
      return capacity - taken;
    }
  }

  /** What the pool knows of one partition. */
  private static final class Source {
    final int partition;
    final Map<Long, Granted> grants = new LinkedHashMap<>();
    final Map<Token, RunningAttempt> attempts = new LinkedHashMap<>();
    long epoch;
    long number;
    boolean synced;
    long askedAtMs;
    int overdueAsks;

    Source(int partition) {
      this.partition = partition;
    }

    /** How many of a queue's tasks are granted though an offer does not allow for it. */
    long unseen(QueueKey queue, long grantsSeen) {
      long count = 0;
      for (Granted granted : grants.values()) {
        count +=
            granted.grant().number() > grantsSeen && granted.grant().queue().equals(queue)
                ? granted.grant().count()
                : 0;
      }
      return count;
    }
  }
}
