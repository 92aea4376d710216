package dev.scheduler.core.growth;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.GrowthCall;
import dev.scheduler.core.query.Partitions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the service through the stages of a doubling. It keeps nothing of its own, and each call
 * that it makes can be repeated, so any instance may run one at any time.
 */
public record Grower(GrowthBook book, Store store, Topic topic, Cluster cluster) {
  /**
   * With no record for so long from a producer that hashes by the old count, none is taken to be
   * left.
   */
  private static final long QUIET_MS = 10_000;

  /** A partition that has split or inherited answers again once it has been taken over. */
  private static final int TRIES = 40;

  private static final int CATCH_UPS = 3;
  private static final long CATCH_UPS_MS = 3_000;

  /** What a grower needs of the instances. */
  public interface Cluster {
    Partitions partitions();

    /** Ends once every partition has read what the topic had. */
    CompletableFuture<Map<Integer, TopicPosition>> catchUp();

    /** Tells the others, and fails unless every member has heard. */
    CompletableFuture<?> tellAll(Growth growth);

    /** Ends after some hundredths of a second. */
    CompletableFuture<?> pause();

    long nowMs();
  }

  /** What keeps a stage from ending. */
  public enum Obstacle {
    /** The parents' walks over their tasks. */
    TASKS,
    BACKUP,
    /** Producers that hash by the old count, until the order's time. */
    PRODUCERS,
    /** Partitions or instances that have yet to answer, or to catch up with the topic. */
    PARTITIONS,
    NONE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How far a stage is. */
  public record Progress(Growth growth, int percent, Obstacle obstacle) {}

  /**
   * Goes on until a stage cannot end yet. It fails if a partition or an instance does not answer.
   */
  public CompletableFuture<Void> run() {
    Growth growth = book.current();
    if (growth.steady()) {
      return Futures.done();
    }
    return finish(growth)
        .thenCompose(
            finished ->
                finished
                    ? book.advance(store, growth.next())
                        .thenCompose(
                            stored -> {
                              // Whoever does not hear of it reads it soon.
                              var unused = cluster.tellAll(stored);
                              return run();
                            })
                    : Futures.done());
  }

  /** Changes nothing. */
  public CompletableFuture<Progress> look() {
    Growth growth = book.current();
    if (growth.stage() != Growth.Stage.COPYING && growth.stage() != Growth.Stage.TIDYING) {
      return completedFuture(
          new Progress(
              growth,
              growth.steady() ? 100 : 0,
              growth.steady() ? Obstacle.NONE : Obstacle.PARTITIONS));
    }
    return parents(growth, GrowthCall.Verb.LOOK)
        .thenApply(
            parts -> {
              Obstacle obstacle = obstacle(growth, parts);
              return new Progress(
                  growth,
                  parts.stream().mapToInt(GrowthCall.Part::percent).sum() / parts.size(),
                  obstacle == Obstacle.NONE ? Obstacle.PARTITIONS : obstacle);
            });
  }

  /** Does a stage's work, and gives whether all of it is done. */
  private CompletableFuture<Boolean> finish(Growth growth) {
    return switch (growth.stage()) {
      case STEADY -> completedFuture(true);
      case COPYING ->
          parents(growth, GrowthCall.Verb.COPY)
              .thenCompose(
                  parts ->
                      obstacle(growth, parts) != Obstacle.NONE
                          ? completedFuture(false)
                          : cluster
                              .tellAll(growth)
                              .thenCompose(
                                  told ->
                                      keepsUp(growth, CATCH_UPS, cluster.nowMs() + CATCH_UPS_MS)));
      case WARNING -> cluster.tellAll(growth).thenApply(told -> true);
      case TURNING -> turn(growth).thenApply(turned -> true);
      case SPLITTING ->
          Futures.each(range(0, growth.from()), parent -> split(growth, parent))
              .thenApply(split -> true);
      case TIDYING ->
          parents(growth, GrowthCall.Verb.TIDY)
              .thenApply(parts -> obstacle(growth, parts) == Obstacle.NONE);
    };
  }

  /**
   * The heirs' records will wait for every partition, so all must catch up quickly, and several
   * times in a row. A producer with long transactions lets them do so once, when it commits.
   */
  private CompletableFuture<Boolean> keepsUp(Growth growth, int times, long byMs) {
    return cluster
        .catchUp()
        .thenCompose(
            ends ->
                ends.size() < 2 * growth.from() || cluster.nowMs() > byMs
                    ? completedFuture(false)
                    : times == 1
                        ? completedFuture(true)
                        : cluster.pause().thenCompose(paused -> keepsUp(growth, times - 1, byMs)));
  }

  private Obstacle obstacle(Growth growth, List<GrowthCall.Part> parts) {
    if (parts.stream().anyMatch(GrowthCall.Part::held)) {
      return Obstacle.BACKUP;
    } else if (parts.stream().anyMatch(part -> part.percent() < 100)) {
      return Obstacle.TASKS;
    }
    return growth.stage() == Growth.Stage.COPYING
            && cluster.nowMs() < growth.order().settledAtMs()
            && parts.stream().anyMatch(part -> part.staleAgoMs() < QUIET_MS)
        ? Obstacle.PRODUCERS
        : Obstacle.NONE;
  }

  /**
   * Ends once each parent has taken the last forward that goes by the old count (rule 28). The
   * heirs turn first, so that none sends back a forward that goes by the new.
   */
  private CompletableFuture<?> turn(Growth growth) {
    int from = growth.from();
    GrowthCall turn = call(growth, GrowthCall.Verb.TURN, Bytes.EMPTY);
    GrowthCall look = call(growth, GrowthCall.Verb.LOOK, Bytes.EMPTY);
    GrowthCall await = call(growth, GrowthCall.Verb.AWAIT, Bytes.EMPTY);
    return Futures.each(
            range(0, 2 * from),
            id -> insist(id, null, id < from ? await : turn, part -> true, TRIES))
        .thenCompose(heirs -> topic.ends())
        .thenCompose(
            ends ->
                Futures.each(
                    ends.keySet().stream().filter(id -> id < from || id >= 2 * from).toList(),
                    other -> insist(other, null, turn, part -> true, TRIES)))
        .thenCompose(others -> topic.ends())
        .thenCompose(
            ends ->
                Futures.each(
                    range(0, from),
                    parent -> insist(parent, ends.get(parent), look, part -> true, TRIES)));
  }

  private CompletableFuture<?> split(Growth growth, int parent) {
    Predicate<GrowthCall.Part> grown = part -> part.count() >= growth.count();
    return insist(parent, null, call(growth, GrowthCall.Verb.SPLIT, Bytes.EMPTY), grown, TRIES)
        .thenCompose(
            split ->
                insist(
                    parent + growth.from(),
                    null,
                    call(growth, GrowthCall.Verb.INHERIT, split.bequest()),
                    grown,
                    TRIES));
  }

  /**
   * Calls until the answer is the wanted one, so that no partition waits for a slower one's retry.
   */
  private CompletableFuture<GrowthCall.Part> insist(
      int partition,
      @Nullable TopicPosition after,
      GrowthCall call,
      Predicate<GrowthCall.Part> wanted,
      int tries) {
    return cluster
        .partitions()
        .call(partition, after, call)
        .thenApply(
            part -> {
              if (!wanted.test(part)) {
                throw new IllegalStateException(
                    "partition "
                        + partition
                        + " has yet to "
                        + call.verb().name().toLowerCase(Locale.ROOT));
              }
              return part;
            })
        .exceptionallyCompose(
            error ->
                tries > 1
                    ? cluster
                        .pause()
                        .thenCompose(paused -> insist(partition, after, call, wanted, tries - 1))
                    : failedFuture(error));
  }

  private CompletableFuture<List<GrowthCall.Part>> parents(Growth growth, GrowthCall.Verb verb) {
    return Futures.each(
        range(0, growth.from()),
        parent -> cluster.partitions().call(parent, null, call(growth, verb, Bytes.EMPTY)));
  }

  private static GrowthCall call(Growth growth, GrowthCall.Verb verb, Bytes bequest) {
    return new GrowthCall(
        verb, growth.from(), Math.max(1, growth.order().rate() / growth.from()), bequest);
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }
}
