package dev.scheduler.core.simulation;

import dev.scheduler.core.growth.Grower;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Partitions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/** An operator who orders more partitions, and two instances that both drive the growth on. */
final class Growing {
  private static final long LONGEST_FINISH_MS = 300_000;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;

  Growing(World world, Cluster cluster) {
    this.world = world;
    this.cluster = cluster;
    timeline = world.timeline();
  }

  void start() {
    if (world.setup().doublings() > 0) {
      timeline.after(world.format().untilKnownMs() + timeline.upTo(15_000), this::order);
    }
  }

  void finish() {
    long limitMs = timeline.nowMs() + LONGEST_FINISH_MS;
    while (!done(cluster.growth.current())) {
      timeline.check(timeline.nowMs() < limitMs, "no progress on %s", cluster.growth.current());
      timeline.runFor(2_000);
    }
  }

  private boolean done(Growth growth) {
    return growth.count() == world.grownPartitions() && growth.steady();
  }

  private void order() {
    // A topic may have more partitions than the service uses, and those only forward.
    world.topic().grow(world.grownPartitions() + timeline.upTo(1));
    int rate = timeline.oneOf(List.of(100, 10_000));
    cluster
        .growth
        .order(world.store(), new Growth.Order(world.grownPartitions(), rate, 0, timeline.nowMs()))
        .join();
    drive(new Instance());
    drive(new Instance());
  }

  private void drive(Instance instance) {
    if (done(instance.book.current())) {
      return;
    }
    // It does not wait for its last run, which so stands for that of an instance that froze.
    Futures.orElse(
        instance
            .book
            .refresh(instance.store)
            .thenCompose(
                read -> new Grower(instance.book, instance.store, world.topic(), instance).run()),
        error ->
            timeline.check(
                error instanceof TimeoutException || error instanceof IllegalStateException,
                "a growth fails with %s",
                error));
    timeline.after(300 + timeline.upTo(2_000), () -> drive(instance));
  }

  private final class Instance implements Grower.Cluster {
    final GrowthBook book = new GrowthBook(world.partitions());
    final FaultyStore store = new FaultyStore(world, world.history().begin(-1));

    @Override
    public Partitions partitions() {
      return cluster.partitions(book.count());
    }

    @Override
    public CompletableFuture<Map<Integer, TopicPosition>> catchUp() {
      return cluster.catchUp.ends();
    }

    @Override
    public CompletableFuture<?> tellAll(Growth growth) {
      return Futures.done();
    }

    @Override
    public CompletableFuture<?> pause() {
      CompletableFuture<Void> over = new CompletableFuture<>();
      timeline.after(50, () -> over.complete(null));
      return over;
    }

    @Override
    public long nowMs() {
      return timeline.nowMs();
    }
  }
}
