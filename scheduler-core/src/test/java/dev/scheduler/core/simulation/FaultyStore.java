package dev.scheduler.core.simulation;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** One owner's connection to the store. Calls take time, and one that fails may land later. */
final class FaultyStore implements Store {
  static final int LATEST_LANDING_MS = 20_000;

  private final World world;
  private final History.Tenure tenure;
  private long calls;
  private int inFlight;
  private boolean cut;

  FaultyStore(World world, History.Tenure tenure) {
    this.world = world;
    this.tenure = tenure;
  }

  long calls() {
    return calls;
  }

  boolean quiet() {
    return inFlight == 0;
  }

  /** The process has died, and some of its calls never left it. */
  void cut() {
    cut = true;
  }

  @Override
  public CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    world.format().written(shelf, changes);
    Runnable landed =
        shelf.table() == Table.LOG && changes.get(0) instanceof Change.Put commit
            ? tenure.appending(new ByteReader(commit.key()).sortable())
            : () -> {};
    return call(() -> world.store().write(shelf, changes, stamp).thenRun(landed));
  }

  @Override
  public CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    return call(() -> world.store().get(shelf, keys));
  }

  @Override
  public CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return call(() -> world.store().scan(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return call(() -> world.store().scanBackwards(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<Long> claim(int partition, String owner) {
    return call(() -> world.store().claim(partition, owner)).thenApply(tenure::claimed);
  }

  @Override
  public CompletableFuture<Long> epoch(int partition) {
    return call(
        () ->
            world.setup().fenced()
                ? world.store().epoch(partition)
                : completedFuture(tenure.epoch()));
  }

  @Override
  public CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return call(
        () -> {
          long sealed = world.store().seal(partition, epoch, length).join();
          world.history().sealed(partition, epoch, sealed);
          return completedFuture(sealed);
        });
  }

  private <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> operation) {
    Timeline timeline = world.timeline();
    CompletableFuture<T> answer = new CompletableFuture<>();
    calls++;
    inFlight++;
    if (world.faults().strikes(Kind.STORE_ERROR)) {
      if (timeline.chance(0.7)) {
        long landingMs = timeline.upTo(timeline.chance(0.5) ? 10 : LATEST_LANDING_MS);
        timeline.after(landingMs, () -> operation.get().join());
      }
      answerAfter(timeline.upTo(300), () -> answer.completeExceptionally(new TimeoutException()));
    } else {
      timeline.after(
          latencyMs(),
          () -> {
            if (!cut || timeline.chance(0.5)) {
              T value = operation.get().join();
              answerAfter(latencyMs(), () -> answer.complete(value));
            }
          });
    }
    return answer;
  }

  private void answerAfter(long ms, Runnable answer) {
    world
        .timeline()
        .after(
            ms,
            () -> {
              inFlight--;
              answer.run();
            });
  }

  private long latencyMs() {
    Timeline timeline = world.timeline();
    if (world.faults().strikes(Kind.STORE_SLOW)) {
      return timeline.upTo(timeline.chance(0.05) ? 7_000 : 300);
    }
    return timeline.upTo(3);
  }
}
