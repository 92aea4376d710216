package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * The partition's side of its talk with each pool. Offers are hints and go at once, so that a task
 * can arrive and start in one commit. Changes of attempts go only after their commit (rule 1).
 */
final class PoolLinks {
  /**
   * While a link is in use an update goes at least this often, so that the pool notices when it has
   * missed one (rule 16). These beats also keep the pool running, and start it after a move.
   */
  private static final long BEAT_MS = 5_000;

  /** A link that has not been used for so long ends, unless the partition has tasks of its pool. */
  private static final long IDLE_MS = 60_000;

  /** An idle link whose tasks only wait takes part in one of so many beats. */
  private static final int IDLE_BEATS = 3;

  private final PartitionContext context;
  private final Outbox outbox;
  private final ToLongFunction<Lane> ready;
  private final Map<String, Link> links = new LinkedHashMap<>();
  private final Set<Link> withOffers = new LinkedHashSet<>();
  private final Set<Link> withChanges = new LinkedHashSet<>();
  private final int count;
  private long updates;
  private long beats;
  private long beatAtSteadyMs;

  PoolLinks(PartitionContext context, Outbox outbox, ToLongFunction<Lane> ready) {
    this.context = context;
    this.outbox = outbox;
    this.ready = ready;
    count = context.territory().count();
    context.memory().running().all().forEach(attempt -> link(attempt.queue().pool()));
  }

  /** Whether a request comes from the pool's newest epoch (rule 17). */
  boolean current(PoolRequest request) {
    Link link = link(request.pool());
    if (request.epoch() > link.poolEpoch) {
      link.poolEpoch = request.epoch();
      link.lastGrant = 0;
      link.resync = 0;
      link.waiting.clear();
    }
    return request.epoch() == link.poolEpoch;
  }

  void resync(String pool, PoolRequest.Resync resync) {
    Link link = link(pool);
    link.lastGrant = resync.lastGrant();
    // The waiting grants are answered, which tells the pool that they were slow and not lost.
    link.waiting.forEach(grant -> link.answered.add(grant.number()));
    link.waiting.clear();
    link.resync = link.resync == 0 ? resync.number() : link.resync;
    needFull(link);
  }

  /**
   * Takes a grant on, unless it is a repeat or has been overtaken. One that was meant for another
   * owner is refused too, since the pool writes those off and gives their slots to others.
   */
  boolean admit(PoolRequest.Grant grant) {
    Link link = link(grant.queue().pool());
    boolean forAnother =
        grant.partitionEpoch() != 0 && grant.partitionEpoch() != context.journal().epoch();
    if (forAnother || grant.number() <= link.lastGrant) {
      return false;
    }
    link.lastGrant = grant.number();
    link.waiting.add(grant);
    return true;
  }

  /** Whether the pool still waits for this grant's answer. */
  boolean wanted(PoolRequest.Grant grant) {
    return link(grant.queue().pool()).waiting.contains(grant);
  }

  /**
   * Whether the pool has set enough memory aside for a task that is next under a grant. If not, the
   * grant must be answered without it. The answer names the size, and the pool grants again.
   */
  boolean fits(PoolRequest.Grant grant, Task task) {
    int bytes = Assignment.bytesOf(task);
    link(grant.queue().pool()).sizes.note(grant.queue(), bytes, context.steadyMs());
    return grant.payloadBytes() == 0 || bytes <= grant.payloadBytes();
  }

  void answer(PoolRequest.Grant grant) {
    Link link = link(grant.queue().pool());
    link.waiting.remove(grant);
    link.answered.add(grant.number());
    hurry(link);
    offer(grant.queue());
  }

  void offer(QueueKey queue) {
    Link link = link(queue.pool());
    link.offers.add(queue);
    link.queues.add(queue);
    withOffers.add(link);
  }

  void tell(String pool, AttemptChange change) {
    Link link = link(pool);
    link.changes.add(change);
    withChanges.add(link);
    // An end that a worker reported goes with the commit that its result asks for.
    if (!(change instanceof AttemptChange.Ended ended && ended.reported())) {
      context.journal().hurry();
    }
  }

  long nextSteadyMs() {
    return links.isEmpty() ? Long.MAX_VALUE : beatAtSteadyMs;
  }

  void sendOffers() {
    if (context.steadyMs() >= beatAtSteadyMs) {
      beat();
    }
    for (Link link : withOffers) {
      Map<QueueKey, Long> offers = link.lastUpdate == Update.FULL ? Map.of() : takeOffers(link);
      if (!offers.isEmpty()) {
        send(link, link.lastGrant, offers, List.of(), List.of(), 0);
      }
    }
    withOffers.clear();
  }

  /** Binds the changes so far to the commit that is starting. */
  void committing() {
    Map<String, List<RunningAttempt>> running =
        withChanges.stream().anyMatch(link -> link.needsFull) ? runningByPool() : Map.of();
    for (Link link : withChanges) {
      List<Long> answered = link.answered;
      List<AttemptChange> changes = link.changes;
      link.answered = new ArrayList<>();
      link.changes = new ArrayList<>();
      boolean full = link.needsFull;
      link.needsFull = false;
      long resync = link.resync;
      link.resync = 0;
      long grantsSeen = link.lastGrant;
      if (full) {
        // The pool writes off every grant that a full update has seen and does not answer, so none
        // of those may start later.
        link.waiting.clear();
        running
            .getOrDefault(link.pool, List.of())
            .forEach(attempt -> changes.add(new AttemptChange.Live(attempt, null)));
      }
      context
          .journal()
          .afterCommit(
              () -> {
                if (full) {
                  link.lastUpdate = Update.FULL;
                  link.offers.addAll(link.queues);
                }
                send(
                    link,
                    full ? grantsSeen : link.lastGrant,
                    takeOffers(link),
                    answered,
                    changes,
                    resync);
                if (full && link.lastGrant != grantsSeen) {
                  // The pool takes the grants that came meanwhile off these counts, which allow for
                  // them already.
                  link.offers.addAll(link.queues);
                  withOffers.add(link);
                }
              });
    }
    withChanges.clear();
  }

  private void beat() {
    beatAtSteadyMs = context.steadyMs() + BEAT_MS;
    beats++;
    Set<String> running =
        links.values().stream().anyMatch(this::idle) ? runningByPool().keySet() : Set.of();
    for (Iterator<Link> all = links.values().iterator(); all.hasNext(); ) {
      Link link = all.next();
      link.sizes.forget(this::hasTasks, context.steadyMs());
      boolean resting = idle(link) && !running.contains(link.pool) && link.waiting.isEmpty();
      if (resting
          && !anyTasks(link)
          && !withChanges.contains(link)
          && context.journal().stalledMs() == 0) {
        all.remove();
      } else if (link.beating && (!resting || beats % IDLE_BEATS == 0)) {
        send(link, link.lastGrant, Map.of(), List.of(), List.of(), 0);
      }
    }
  }

  private boolean idle(Link link) {
    return context.steadyMs() - link.usedAtSteadyMs > IDLE_MS;
  }

  /** Looks no further than the first queue that has tasks, and forgets those before it. */
  private boolean anyTasks(Link link) {
    Iterator<QueueKey> queues = link.queues.iterator();
    while (queues.hasNext() && !hasTasks(queues.next())) {
      queues.remove();
    }
    return !link.queues.isEmpty();
  }

  private boolean hasTasks(QueueKey queue) {
    Lane lane = context.memory().lane(new LaneKey.Due(queue));
    return lane != null && lane.count() > 0;
  }

  private Map<String, List<RunningAttempt>> runningByPool() {
    return context.memory().running().all().stream()
        .collect(Collectors.groupingBy(attempt -> attempt.queue().pool()));
  }

  private Map<QueueKey, Long> takeOffers(Link link) {
    Map<QueueKey, Long> offers = new LinkedHashMap<>();
    // While a grant waits, the count would include its tasks. Its answer brings a new offer.
    link.waiting.forEach(grant -> link.offers.remove(grant.queue()));
    for (QueueKey queue : link.offers) {
      Lane lane = context.memory().lane(new LaneKey.Due(queue));
      offers.put(queue, lane == null ? 0 : ready.applyAsLong(lane));
      if (lane == null || lane.count() == 0) {
        link.queues.remove(queue);
      }
    }
    link.offers = new LinkedHashSet<>();
    return offers;
  }

  private void send(
      Link link,
      long grantsSeen,
      Map<QueueKey, Long> offers,
      List<Long> answered,
      List<AttemptChange> changes,
      long resync) {
    Update update =
        new Update(
            context.state().partition(),
            context.journal().epoch(),
            ++updates,
            link.lastUpdate,
            grantsSeen,
            offers,
            answered,
            changes,
            link.sizes.take(link.lastUpdate == Update.FULL),
            resync,
            count);
    link.beating |= !update.vacant();
    link.lastUpdate = update.number();
    outbox.toPool(link.pool, update);
  }

  private Link link(String pool) {
    Link link = links.get(pool);
    if (link == null) {
      link = new Link(pool);
      links.put(pool, link);
      needFull(link);
    }
    link.usedAtSteadyMs = context.steadyMs();
    return link;
  }

  private void needFull(Link link) {
    link.needsFull = true;
    hurry(link);
  }

  private void hurry(Link link) {
    withChanges.add(link);
    context.journal().hurry();
  }

  private static final class Link {
    final String pool;
    final Set<PoolRequest.Grant> waiting = new LinkedHashSet<>();
    final PayloadSizes sizes = new PayloadSizes();

    /** The pool's queues that have tasks here, due or not. */
    final Set<QueueKey> queues = new LinkedHashSet<>();

    /** The queues whose counts the pool has yet to be told. */
    Set<QueueKey> offers = new LinkedHashSet<>();

    List<Long> answered = new ArrayList<>();
    List<AttemptChange> changes = new ArrayList<>();
    long poolEpoch;
    long lastGrant;
    long lastUpdate = Update.FULL;
    boolean needsFull;
    long usedAtSteadyMs;

    /** The number of the first resync that the next full update answers, or 0. */
    long resync;

    /** Whether the pool has been told anything that it could have missed. */
    boolean beating;

    Link(String pool) {
      this.pool = pool;
    }
  }
}
