package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.scheduler.cassandra.CassandraSettings;
import dev.scheduler.cassandra.CassandraStore;
import dev.scheduler.cassandra.Shape;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.StoreContract;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import dev.scheduler.server.rig.TestService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The store's contract on a real Cassandra, and the migrations that make its tables. */
class CassandraStoreIT extends StoreContract {
  private static final CassandraSettings SETTINGS =
      TestService.settings("Store-Contract", Map.of()).cassandra();

  private static List<CassandraStore> stores;

  /** Two instances that disagree about the shape start at once on a new keyspace. */
  @BeforeAll
  static void migrateTwiceAtOnce() {
    List<CompletableFuture<CassandraStore>> opening =
        Stream.of(new Shape(2, 4), new Shape(3, 5))
            .map(
                shape ->
                    CompletableFuture.supplyAsync(
                        () -> CassandraStore.open(SETTINGS, shape),
                        work -> new Thread(work).start()))
            .toList();
    stores = opening.stream().map(CompletableFuture::join).toList();
  }

  @AfterAll
  static void close() {
    stores.forEach(CassandraStore::close);
  }

  @Override
  protected Store store() {
    return stores.get(0);
  }

  @Test
  void twoMigrationsAtOnceAgreeOnOneShapeAndOneSetOfTables() {
    assertThat(stores.get(0).shape())
        .isEqualTo(stores.get(1).shape())
        .isIn(new Shape(2, 4), new Shape(3, 5));
    Bytes key = Bytes.utf8("k");
    for (Table table : Table.values()) {
      Shelf shelf = new Shelf(table, 0, 0);
      stores.get(0).write(shelf, List.of(new Change.Put(key, key)), 1).join();
      assertThat(stores.get(1).get(shelf, List.of(key)).join()).containsExactly(new Row(key, key));
    }
  }

  @Test
  void aWalkOfIdsGetsPastMoreTombstonesThanCassandraAllowsInAScan() {
    Shelf shelf = new Shelf(Table.TASKS, 7, 0);
    Writes writes = new Writes();
    IntStream.range(0, 101_000)
        .forEach(
            i ->
                writes.add(
                    shelf,
                    new Change.Delete(IdScanner.at(new TaskKey("t", "", "%06d".formatted(i))))));
    TaskKey live = new TaskKey("t", "", "999999");
    writes.add(shelf, new Change.Put(IdScanner.at(live), Bytes.EMPTY));
    writes.send(store(), 1).join();
    AtomicInteger narrowed = new AtomicInteger();
    IdScanner ids = new IdScanner(store(), 7, narrowed::incrementAndGet);

    List<TaskKey> found = new ArrayList<>();
    for (Bytes at = IdScanner.START; at != null; ) {
      IdScanner.Page page = ids.page(0, at, 200).join();
      found.addAll(page.keys());
      at = page.next();
    }

    assertThat(found).containsExactly(live);
    assertThat(narrowed).hasPositiveValue();
  }

  @Test
  void aNewKeyspaceStartsAtTheNewestFormat() {
    assertThat(stores).allMatch(store -> store.format().gate().allows(FormatGate.NEWEST));
  }

  @Test
  void aNewerSchemaIsRefusedByName() {
    try (CqlSession session = PlainCassandra.connect()) {
      String read = "SELECT schema_version FROM store_contract.service WHERE id = 0";
      String change = "UPDATE store_contract.service SET schema_version = ? WHERE id = 0 IF EXISTS";
      int version = session.execute(read).one().getInt(0);
      session.execute(change, 999);
      try {
        assertThatThrownBy(() -> TestService.start("Store-Contract", Map.of()))
            .isInstanceOf(StartException.class)
            .hasMessageContainingAll("store_contract", "schema version 999", "newer release");
      } finally {
        session.execute(change, version);
      }
    }
  }

  @Test
  void anotherPartitionCountIsRefusedWithBothNumbers() {
    assertThatThrownBy(() -> TestService.start("Store-Contract", Map.of("partitions", 7)))
        .isInstanceOf(StartException.class)
        .hasMessage(
            "Store-Contract was created with %d partitions, so it cannot run with 7",
            stores.get(0).shape().partitions());
  }

  @Test
  void aServiceWhoseNameGivesAnothersKeyspaceIsRefused() {
    assertThatThrownBy(() -> TestService.start("store_contract", Map.of()))
        .isInstanceOf(StartException.class)
        .hasMessageContaining("belongs to the service Store-Contract");
  }
}
