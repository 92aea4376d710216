package dev.scheduler.cassandra;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** The prepared statements of one table of shelves. */
record ShelfStatements(
    PreparedStatement put,
    PreparedStatement delete,
    PreparedStatement deleteRange,
    PreparedStatement drop,
    PreparedStatement get,
    PreparedStatement scan,
    PreparedStatement keys,
    PreparedStatement scanBackwards) {
  /** In its default mode, Cassandra refuses a row that would expire after 2038-01-19. */
  private static final Instant LAST_EXPIRY = Instant.parse("2038-01-18T00:00:00Z");

  private static final String SHELF = " WHERE part = ? AND shelf = ?";

  static CompletableFuture<ShelfStatements> prepare(
      CqlSession session, String keyspace, Table table) {
    String name = keyspace + "." + table.name().toLowerCase(Locale.ROOT);
    List<String> queries =
        List.of(
            "INSERT INTO " + name + " (part, shelf, key, value) VALUES (?, ?, ?, ?) USING TTL ?",
            "DELETE FROM " + name + SHELF + " AND key = ?",
            "DELETE FROM " + name + SHELF + " AND key >= ? AND key < ?",
            "DELETE FROM " + name + SHELF,
            "SELECT key, value FROM " + name + SHELF + " AND key IN ?",
            "SELECT key, value FROM " + name + SHELF + " AND key >= ? AND key < ? LIMIT ?",
            "SELECT key FROM " + name + SHELF + " AND key >= ? AND key < ? LIMIT ?",
            "SELECT key, value FROM "
                + name
                + SHELF
                + " AND key >= ? AND key < ? ORDER BY key DESC LIMIT ?");
    return Futures.each(queries, query -> session.prepareAsync(query).toCompletableFuture())
        .thenApply(
            all ->
                new ShelfStatements(
                    all.get(0),
                    all.get(1),
                    all.get(2),
                    all.get(3),
                    all.get(4),
                    all.get(5),
                    all.get(6),
                    all.get(7)));
  }

  BoundStatement bind(Shelf shelf, Change change) {
    if (change instanceof Change.Put row) {
      return put.bind(
          shelf.partition(),
          shelf.number(),
          blob(row.key()),
          blob(row.value()),
          storableTtl(row.ttlSeconds()));
    } else if (change instanceof Change.Delete row) {
      return delete.bind(shelf.partition(), shelf.number(), blob(row.key()));
    } else if (change instanceof Change.DeleteRange range) {
      return deleteRange.bind(
          shelf.partition(), shelf.number(), blob(range.from()), blob(range.to()));
    }
    return drop.bind(shelf.partition(), shelf.number());
  }

  BoundStatement bindGet(Shelf shelf, List<Bytes> wanted) {
    return get.bind(
        shelf.partition(), shelf.number(), wanted.stream().map(ShelfStatements::blob).toList());
  }

  BoundStatement bindScan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return scan.bind(shelf.partition(), shelf.number(), blob(from), blob(to), limit);
  }

  BoundStatement bindScanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return scanBackwards.bind(shelf.partition(), shelf.number(), blob(from), blob(to), limit);
  }

  BoundStatement bindKeys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return keys.bind(shelf.partition(), shelf.number(), blob(from), blob(to), limit);
  }

  /** A row whose expiry Cassandra cannot hold is kept for ever, since that loses nothing. */
  private static int storableTtl(int seconds) {
    return Instant.now().plusSeconds(seconds).isAfter(LAST_EXPIRY) ? Change.FOREVER : seconds;
  }

  private static ByteBuffer blob(Bytes bytes) {
    return ByteBuffer.wrap(bytes.array());
  }
}
