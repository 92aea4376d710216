package dev.scheduler.core.growth;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An instance's copy of the service's {@link Growth}, and the two rows that store it. Each row's
 * stamp follows from its value, so a late write undoes nothing, and any number of instances may
 * write.
 */
public final class GrowthBook {
  private static final int VERSION = 1;
  private static final Shelf SHELF = new Shelf(Table.SETTINGS, Shelf.SHARED, 7);
  private static final Bytes STATE = Bytes.utf8("state");
  private static final Bytes ORDER = Bytes.utf8("order");

  private final int founding;
  private volatile Growth known;

  public GrowthBook(int founding) {
    this.founding = founding;
    known = Growth.founded(founding);
  }

  /** How many partitions the service was created with. */
  public int founding() {
    return founding;
  }

  public Growth current() {
    return known;
  }

  public int count() {
    return current().count();
  }

  /** Takes note of what another has seen stored. */
  public synchronized Growth adopt(Growth stored) {
    Growth merged = known.merge(stored);
    known = merged;
    return merged;
  }

  /** Takes note that a caller or a partition goes by this count. */
  public void heardOf(int count) {
    if (count > count()) {
      adopt(new Growth(count, Growth.Stage.SPLITTING, current().order()));
    }
  }

  public CompletableFuture<Growth> refresh(Store store) {
    return store
        .get(SHELF, List.of(STATE, ORDER))
        .thenApply(
            rows -> {
              for (Row row : rows) {
                ByteReader in = new ByteReader(row.value()).version(VERSION);
                adopt(
                    row.key().equals(STATE)
                        ? new Growth(
                            in.smallNumber(), Growth.Stage.valueOf(in.text()), current().order())
                        : with(
                            new Growth.Order(
                                in.smallNumber(), in.smallNumber(), in.number(), in.number())));
              }
              return current();
            });
  }

  /** Stores an order. The topic must have its partitions already. */
  public CompletableFuture<Growth> order(Store store, Growth.Order order) {
    ByteWriter out = new ByteWriter().tag(VERSION).number(order.target()).number(order.rate());
    Bytes value = out.number(order.settledAtMs()).number(order.givenAtMs()).toBytes();
    return store
        .write(SHELF, List.of(new Change.Put(ORDER, value)), order.stamp())
        .thenApply(done -> adopt(with(order)));
  }

  CompletableFuture<Growth> advance(Store store, Growth next) {
    Bytes value =
        new ByteWriter().tag(VERSION).number(next.count()).text(next.stage().name()).toBytes();
    return store
        .write(SHELF, List.of(new Change.Put(STATE, value)), next.stamp())
        .thenApply(done -> adopt(next));
  }

  private Growth with(Growth.Order order) {
    Growth now = current();
    return new Growth(now.count(), now.stage(), order);
  }
}
