package dev.scheduler.core.simulation;

import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.CatchUp;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.simulation.Faults.Kind;
import dev.scheduler.core.wire.Message;
import dev.scheduler.core.wire.Wire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps an owner on each partition, and carries messages and calls, at times to a former one. */
final class Cluster {
  static final long CALL_TIMEOUT_MS = 5_000;

  final CatchUp catchUp;

  /** What workers and users know of the growth. */
  final GrowthBook growth;

  final Map<String, ModelWorker> workers = new LinkedHashMap<>();

  private final World world;
  private final Timeline timeline;
  private final List<Owner> owners = new ArrayList<>();

  Cluster(World world) {
    this.world = world;
    timeline = world.timeline();
    growth = new GrowthBook(world.partitions());
    catchUp = new CatchUp(world.topic()::ends, this::partitions);
    world.topic().onChange(partition -> owners(partition).forEach(Owner::topicChanged));
    supervise();
  }

  void assign(int partition) {
    owners.add(new Owner(world, this, partition));
  }

  void crashAll() {
    owners.forEach(Owner::die);
  }

  void crash(int partition) {
    owners(partition).forEach(Owner::die);
  }

  /** The newest owner that has begun to serve. */
  Optional<Owner> newest(int partition) {
    return owners(partition)
        .filter(Owner::serving)
        .max(Comparator.comparingLong(owner -> owner.tenure.epoch()));
  }

  Optional<Owner> route(int partition) {
    List<Owner> serving = owners(partition).filter(Owner::serving).toList();
    return serving.size() > 1 && world.faults().strikes(Kind.MISROUTED)
        ? Optional.of(timeline.oneOf(serving))
        : newest(partition);
  }

  /** Tells the pools of a partition's new owner, if the word gets through. */
  void moved(int partition) {
    owners.forEach(owner -> world.faults().send(() -> owner.moved(partition)));
  }

  void toPartition(int partition, PoolRequest request) {
    timeline.trace("to partition " + partition, request);
    world.faults().send(() -> route(partition).ifPresent(owner -> owner.receive(wired(request))));
  }

  void toPool(String pool, Update update) {
    Consumer<Owner> deliver =
        owner ->
            owner.later(
                0,
                () -> {
                  owner.growth.heardOf(update.count());
                  owner.pool(pool).update(wired(update));
                });
    world.faults().send(() -> route(world.home(pool)).ifPresent(deliver));
  }

  Partitions partitions() {
    return partitions(growth.count());
  }

  /** The partitions for a caller that counts so many. */
  Partitions partitions(int count) {
    return new Partitions() {
      @Override
      public int count() {
        return count;
      }

      @Override
      public <R> CompletableFuture<R> call(
          int partition, @Nullable TopicPosition after, Call<R> call) {
        return Cluster.this.call(partition, after, call, count);
      }
    };
  }

  private <R> CompletableFuture<R> call(
      int partition, @Nullable TopicPosition after, Call<R> call, int count) {
    CompletableFuture<R> answer = new CompletableFuture<>();
    Runnable fail =
        () -> answer.completeExceptionally(new TimeoutException("no answer to " + call));
    Consumer<R> reply = value -> world.faults().send(() -> answer.complete(wired(value)));
    Runnable refuse = () -> timeline.after(1, fail);
    world
        .faults()
        .send(
            () ->
                route(partition)
                    .ifPresentOrElse(
                        owner -> owner.call(after, wired(call), count, reply, refuse), refuse));
    timeline.after(
        CALL_TIMEOUT_MS,
        () -> {
          if (!answer.isDone()) {
            fail.run();
          }
        });
    return answer;
  }

  /** The value as another instance gets it. */
  @SuppressWarnings("unchecked")
  static <T> T wired(T value) {
    return (T) ((Message.Response) Wire.read(Wire.write(new Message.Response(0, value)))).answer();
  }

  private Stream<Owner> owners(int partition) {
    return owners.stream().filter(owner -> owner.id == partition && owner.alive());
  }

  private void supervise() {
    for (Owner owner : owners) {
      if (owner.alive() && owner.tenure.superseded() && world.faults().over()) {
        owner.die();
      } else if (timeline.chance(0.2)) {
        timeline.after(timeline.upTo(1_000), owner::audit);
      }
    }
    owners.removeIf(owner -> !owner.alive());
    for (int partition = 0; partition < world.topic().partitions(); partition++) {
      if (owners(partition).allMatch(owner -> owner.tenure.superseded())) {
        assign(partition);
      }
    }
    var unused = growth.refresh(world.store());
    timeline.after(1_000, this::supervise);
  }
}
