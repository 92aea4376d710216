package dev.scheduler.core.simulation;

import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One owner's consumer. It pauses while the partition has enough that it has not applied. */
final class Feed {
  private final World world;
  private final int partition;
  private final Budget budget;
  private final Consumer<Runnable> inbox;
  private final Consumer<Batch> receiver;
  private @Nullable TopicPosition position;
  private long unreadBytes;
  private boolean fetching;
  private boolean placed;
  private int cutsSeen;
  private int starts;

  Feed(
      World world,
      int partition,
      Budget budget,
      Consumer<Runnable> inbox,
      Consumer<Batch> receiver) {
    this.world = world;
    this.partition = partition;
    this.budget = budget;
    this.inbox = inbox;
    this.receiver = receiver;
  }

  void start(TopicPosition from) {
    position = from;
    placed = false;
    starts++;
    fetch();
  }

  void consumed(long bytes) {
    unreadBytes -= bytes;
    fetch();
  }

  void fetch() {
    boolean behind = position != null && (lost() || position.offset() < log().end());
    if (behind && !fetching && unreadBytes < budget.unreadBytes()) {
      fetching = true;
      world.timeline().after(world.timeline().upTo(10), this::deliver);
    }
  }

  private boolean lost() {
    return !placed || cutsSeen != log().cuts() || position.offset() < log().start();
  }

  private void deliver() {
    Batch batch =
        lost() ? log().place(position) : log().read(position, 1 + world.timeline().upTo(20));
    placed = true;
    cutsSeen = log().cuts();
    position = batch.to();
    unreadBytes += batch.bytes();
    fetching = false;
    int start = starts;
    inbox.accept(
        () -> {
          if (start == starts) {
            receiver.accept(batch);
          } else {
            consumed(batch.bytes());
          }
        });
    fetch();
  }

  private FakeLog log() {
    return world.topic().log(partition);
  }
}
