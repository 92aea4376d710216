package dev.scheduler.core.simulation;

import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.function.Consumer;

/** One owner's consumer. It pauses while the partition has enough that it has not applied. */
final class Feed {
  private final World world;
  private final int partition;
  private final Budget budget;
  private final Consumer<Batch> receiver;
  private TopicPosition position = TopicPosition.NONE;
  private long unreadBytes;
  private boolean fetching;
  private boolean placed;

  Feed(World world, int partition, Budget budget, Consumer<Batch> receiver) {
    this.world = world;
    this.partition = partition;
    this.budget = budget;
    this.receiver = receiver;
  }

  void start(TopicPosition from) {
    position = from;
    placed = false;
    fetch();
  }

  void consumed(long bytes) {
    unreadBytes -= bytes;
    fetch();
  }

  void fetch() {
    boolean behind =
        !placed || !position.reaches(new TopicPosition(FakeTopic.ID, world.topic().end(partition)));
    if (behind && !fetching && unreadBytes < budget.unreadBytes()) {
      fetching = true;
      world.timeline().after(world.timeline().upTo(10), this::deliver);
    }
  }

  private void deliver() {
    Batch batch =
        placed
            ? world.topic().read(partition, position, 1 + world.timeline().upTo(20))
            : new Batch(
                partition,
                position,
                0,
                List.of(),
                new TopicPosition(FakeTopic.ID, position.offset()),
                world.topic().end(partition));
    placed = true;
    position = batch.to();
    unreadBytes += batch.bytes();
    fetching = false;
    receiver.accept(batch);
    fetch();
  }
}
