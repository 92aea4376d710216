package dev.scheduler.cassandra;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.CrowdedRangeException;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The store on Cassandra. All is at QUORUM, and only the owners and seals tables, which plain
 * writes never touch, use lightweight transactions (rule 15).
 */
public final class CassandraStore implements Store, AutoCloseable {
  /**
   * All partitions may checkpoint at once, as after a restart, and commits must not queue behind
   * them.
   */
  private static final int CHECKPOINT_WRITES_PER_NODE = 8;

  private static final Set<Table> CHECKPOINTED =
      EnumSet.of(
          Table.TASKS, Table.LARGE_TASKS, Table.DUE, Table.LINES, Table.LINE_HEADS, Table.FINISHED);

  /** The code that the native protocol gives for this reason of a failed read. */
  private static final int TOO_MANY_TOMBSTONES = 1;

  private final CqlSession session;
  private final Throttle checkpointWrites;
  private final Shape shape;
  private final Members members;
  private final StoredFormat format;
  private final List<ShelfStatements> tables;
  private final PreparedStatement readEpochs;
  private final EpochReads epochs = new EpochReads(this::readEpochs);
  private final PreparedStatement firstClaim;
  private final PreparedStatement raiseEpoch;
  private final PreparedStatement seal;

  private CassandraStore(CqlSession session, String keyspace, Shape shape, int formatLimit) {
    this.session = session;
    this.shape = shape;
    members = new Members(session, keyspace);
    format = StoredFormat.open(session, keyspace, members, formatLimit);
    checkpointWrites =
        new Throttle(CHECKPOINT_WRITES_PER_NODE * session.getMetadata().getNodes().size());
    tables =
        Futures.each(
                List.of(Table.values()), table -> ShelfStatements.prepare(session, keyspace, table))
            .join();
    readEpochs = session.prepare("SELECT part, epoch FROM " + keyspace + ".owners WHERE part IN ?");
    firstClaim =
        session.prepare(
            "INSERT INTO "
                + keyspace
                + ".owners (part, epoch, owner) VALUES (?, 1, ?) IF NOT EXISTS");
    raiseEpoch =
        session.prepare(
            "UPDATE " + keyspace + ".owners SET epoch = ?, owner = ? WHERE part = ? IF epoch = ?");
    seal =
        session.prepare(
            "INSERT INTO "
                + keyspace
                + ".seals (part, epoch, length) VALUES (?, ?, ?) IF NOT EXISTS");
  }

  /** Connects, and creates or migrates the keyspace. A new keyspace gets the wanted shape. */
  public static CassandraStore open(CassandraSettings settings, Shape wanted) {
    return open(settings, wanted, shape -> {});
  }

  /** Also tells {@code early} the shape before the tables are made, which takes seconds. */
  public static CassandraStore open(
      CassandraSettings settings, Shape wanted, Consumer<Shape> early) {
    CqlSession session = Sessions.open(settings);
    try {
      String keyspace = CqlIdentifier.fromInternal(settings.keyspace()).asCql(false);
      Shape shape = new Migrations(session, keyspace).run(settings, wanted, early);
      DataCentres.check(session, settings);
      // The driver routes by token only for keyspaces whose metadata it has.
      session.setSchemaMetadataEnabled(true);
      return new CassandraStore(session, keyspace, shape, settings.formatLimit());
    } catch (RuntimeException e) {
      session.close();
      throw SetupFaults.classify(e);
    }
  }

  public Shape shape() {
    return shape;
  }

  public Members members() {
    return members;
  }

  public StoredFormat format() {
    return format;
  }

  CqlSession session() {
    return session;
  }

  @Override
  public CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    return CHECKPOINTED.contains(shelf.table())
        ? checkpointWrites.run(() -> send(shelf, changes, stamp))
        : send(shelf, changes, stamp);
  }

  private CompletableFuture<Void> send(Shelf shelf, List<Change> changes, long stamp) {
    ShelfStatements table = statements(shelf);
    Statement<?> statement =
        changes.size() == 1
            ? table.bind(shelf, changes.get(0))
            : BatchStatement.newInstance(
                BatchType.UNLOGGED,
                changes.stream()
                    .<BatchableStatement<?>>map(change -> table.bind(shelf, change))
                    .toList());
    return execute(statement.setQueryTimestamp(stamp).setIdempotent(true)).thenAccept(result -> {});
  }

  @Override
  public CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    return read(statements(shelf).bindGet(shelf, keys));
  }

  @Override
  public CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return read(statements(shelf).bindScan(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<List<Bytes>> keys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return read(statements(shelf).bindKeys(shelf, from, to, limit))
        .thenApply(rows -> rows.stream().map(Row::key).toList())
        .exceptionallyCompose(
            error ->
                failedFuture(
                    Futures.cause(error) instanceof ReadFailureException failure
                            && failure.getReasonMap().containsValue(TOO_MANY_TOMBSTONES)
                        ? new CrowdedRangeException(shelf, failure)
                        : error));
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return read(statements(shelf).bindScanBackwards(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<Long> claim(int partition, String owner) {
    return epoch(partition)
        .thenCompose(
            epoch ->
                execute(
                        epoch == 0
                            ? firstClaim.bind(partition, owner)
                            : raiseEpoch.bind(epoch + 1, owner, partition, epoch))
                    .thenApply(
                        result -> {
                          if (!result.wasApplied()) {
                            throw new IllegalStateException(
                                "another instance claimed partition "
                                    + partition
                                    + " at the same time");
                          }
                          return epoch + 1;
                        }))
        // The new owner must not write an older format than the owner before it did.
        .thenCompose(epoch -> format.refresh().thenApply(done -> epoch));
  }

  @Override
  public CompletableFuture<Long> epoch(int partition) {
    return epochs.of(partition);
  }

  private CompletableFuture<Map<Integer, Long>> readEpochs(List<Integer> partitions) {
    return execute(
            readEpochs
                .bind(partitions)
                .setRoutingKey(
                    TypeCodecs.INT.encode(
                        partitions.get(0), session.getContext().getProtocolVersion()))
                .setPageSize(Integer.MAX_VALUE)
                .setIdempotent(true))
        .thenApply(
            result -> {
              Map<Integer, Long> found = new HashMap<>();
              result.currentPage().forEach(row -> found.put(row.getInt(0), row.getLong(1)));
              return found;
            });
  }

  @Override
  public CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return execute(seal.bind(partition, epoch, length))
        .thenApply(
            result ->
                result.wasApplied() ? length : requireNonNull(result.one()).getLong("length"));
  }

  @Override
  public void close() {
    session.close();
  }

  @SuppressWarnings("EnumOrdinal") // The list is made from Table.values().
  private ShelfStatements statements(Shelf shelf) {
    return tables.get(shelf.table().ordinal());
  }

  private CompletableFuture<AsyncResultSet> execute(Statement<?> statement) {
    return session.executeAsync(statement).toCompletableFuture();
  }

  private CompletableFuture<List<Row>> read(BoundStatement statement) {
    return execute(statement.setIdempotent(true))
        .thenCompose(page -> collect(page, new ArrayList<>(page.remaining())));
  }

  private static CompletionStage<List<Row>> collect(AsyncResultSet page, List<Row> rows) {
    for (var row : page.currentPage()) {
      rows.add(
          new Row(
              bytes(row.getBytesUnsafe(0)), bytes(row.size() > 1 ? row.getBytesUnsafe(1) : null)));
    }
    return page.hasMorePages()
        ? page.fetchNextPage().thenCompose(next -> collect(next, rows))
        : completedFuture(rows);
  }

  private static Bytes bytes(@Nullable ByteBuffer blob) {
    return blob == null ? Bytes.EMPTY : Bytes.wrap(ByteUtils.getArray(blob));
  }
}
