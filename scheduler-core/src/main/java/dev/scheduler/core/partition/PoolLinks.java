package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The partition's side of its talk with each pool. Offers are hints and go at once, so that a task
 * can arrive and start in one commit. Changes of attempts go only after their commit (rule 1).
 */
final class PoolLinks {
  /**
   * An update goes at least this often, so that a pool notices when it has missed one (rule 16).
   */
  private static final long BEAT_MS = 5_000;

  private static final long IDLE_MS = 60_000;

  private final PartitionContext context;
  private final Outbox outbox;
  private final ToLongFunction<Lane> ready;
  private final Map<String, Link> links = new LinkedHashMap<>();
  private final Set<Link> withOffers = new LinkedHashSet<>();
  private final Set<Link> withChanges = new LinkedHashSet<>();
  private long updates;
  private long beatAtSteadyMs;

  PoolLinks(PartitionContext context, Outbox outbox, ToLongFunction<Lane> ready) {
    this.context = context;
    this.outbox = outbox;
    this.ready = ready;
    context.memory().running().all().forEach(attempt -> link(attempt.queue().pool()));
  }

  /** Whether a request comes from the pool's newest epoch (rule 17). */
  boolean current(PoolRequest request) {
    Link link = link(request.pool());
    if (request.epoch() > link.poolEpoch) {
      link.poolEpoch = request.epoch();
      link.lastGrant = 0;
      link.waiting.clear();
    }
    return request.epoch() == link.poolEpoch;
  }

  void resync(String pool, long lastGrant) {
    Link link = link(pool);
    link.lastGrant = lastGrant;
    link.waiting.clear();
    needFull(link);
  }

  /** Takes a grant on, unless it is a repeat or has been overtaken. */
  boolean admit(PoolRequest.Grant grant) {
    Link link = link(grant.queue().pool());
    if (grant.number() <= link.lastGrant) {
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
    withOffers.add(link);
  }

  void tell(String pool, AttemptChange change) {
    Link link = link(pool);
    link.changes.add(change);
    hurry(link);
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
        send(link, offers, List.of(), List.of());
      }
    }
    withOffers.clear();
  }

  /** Binds the changes so far to the commit that is starting. */
  void committing() {
    for (Link link : withChanges) {
      List<Long> answered = link.answered;
      List<AttemptChange> changes = link.changes;
      link.answered = new ArrayList<>();
      link.changes = new ArrayList<>();
      boolean full = link.needsFull;
      link.needsFull = false;
      if (full) {
        context.memory().running().all().stream()
            .filter(attempt -> attempt.queue().pool().equals(link.pool))
            .forEach(attempt -> changes.add(new AttemptChange.Live(attempt, null)));
      }
      context
          .journal()
          .afterCommit(
              () -> {
                if (full) {
                  link.lastUpdate = Update.FULL;
                  dueQueues()
                      .filter(queue -> queue.pool().equals(link.pool))
                      .forEach(link.offers::add);
                }
                send(link, takeOffers(link), answered, changes);
              });
    }
    withChanges.clear();
  }

  private void beat() {
    beatAtSteadyMs = context.steadyMs() + BEAT_MS;
    Predicate<Link> idle = link -> context.steadyMs() - link.usedAtSteadyMs > IDLE_MS;
    if (links.values().stream().anyMatch(idle)) {
      Stream.concat(
              dueQueues(), context.memory().running().all().stream().map(RunningAttempt::queue))
          .map(QueueKey::pool)
          .distinct()
          .forEach(this::link);
      links
          .values()
          .removeIf(
              link ->
                  idle.test(link)
                      && link.waiting.isEmpty()
                      && !withChanges.contains(link)
                      && context.journal().stalledMs() == 0);
    }
    for (Link link : links.values()) {
      if (link.lastUpdate != Update.FULL) {
        send(link, Map.of(), List.of(), List.of());
      }
    }
  }

  private Stream<QueueKey> dueQueues() {
    return context.memory().lanes().stream()
        .filter(lane -> lane.count() > 0)
        .map(Lane::key)
        .flatMap(key -> key instanceof LaneKey.Due due ? Stream.of(due.queue()) : Stream.empty());
  }

  private Map<QueueKey, Long> takeOffers(Link link) {
    Map<QueueKey, Long> offers = new LinkedHashMap<>();
    // While a grant waits, the count would include its tasks. Its answer brings a new offer.
    link.waiting.forEach(grant -> link.offers.remove(grant.queue()));
    for (QueueKey queue : link.offers) {
      Lane lane = context.memory().lane(new LaneKey.Due(queue));
      offers.put(queue, lane == null ? 0 : ready.applyAsLong(lane));
    }
    link.offers = new LinkedHashSet<>();
    return offers;
  }

  private void send(
      Link link, Map<QueueKey, Long> offers, List<Long> answered, List<AttemptChange> changes) {
    Update update =
        new Update(
            context.state().partition(),
            context.journal().epoch(),
            ++updates,
            link.lastUpdate,
            link.lastGrant,
            offers,
            answered,
            changes);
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
    Set<QueueKey> offers = new LinkedHashSet<>();
    List<Long> answered = new ArrayList<>();
    List<AttemptChange> changes = new ArrayList<>();
    long poolEpoch;
    long lastGrant;
    long lastUpdate = Update.FULL;
    boolean needsFull;
    long usedAtSteadyMs;

    Link(String pool) {
      this.pool = pool;
    }
  }
}
