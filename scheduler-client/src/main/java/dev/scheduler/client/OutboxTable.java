package dev.scheduler.client;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;

/** The SQL of an {@link Outbox}, for PostgreSQL. */
final class OutboxTable {
  private static final int BATCH_ROWS = 1_000;
  private static final int BATCH_BYTES = 4 * 1024 * 1024;

  record Row(long seq, String tenant, String record) {}

  /**
   * The rows that a relay has locked.
   *
   * @param busy the tenants that have an earlier row with another relay
   * @param more whether the table may have further rows
   */
  record Claim(List<Row> rows, Set<String> busy, boolean more) {}

  private final DataSource database;
  private final String name;

  OutboxTable(DataSource database, String name) {
    this.database = database;
    this.name = name;
  }

  void prepare(boolean create) throws SQLException {
    try (Connection connection = alone()) {
      String product = connection.getMetaData().getDatabaseProductName();
      if (!product.equals("PostgreSQL")) {
        throw new SQLException("the outbox needs PostgreSQL, and this database is " + product);
      }
      if (exists(connection)) {
        return;
      }
      if (!create) {
        throw new SQLException("the outbox's table " + name + " does not exist");
      }
      try (Statement statement = connection.createStatement()) {
        statement.execute(
            "CREATE TABLE "
                + name
                + " (seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant text NOT NULL,"
                + " op text NOT NULL, id text NOT NULL, record text NOT NULL, refusal text)");
        // It finds the earlier rows of an id.
        statement.execute("CREATE INDEX ON " + name + " (id)");
      } catch (SQLException e) {
        // Another copy of the application may have been quicker.
        if (!exists(connection)) {
          throw e;
        }
      }
    }
  }

  void insert(Connection connection, List<Task> tasks) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO " + name + " (tenant, op, id, record) VALUES (?, ?, ?, ?)")) {
      for (Task task : tasks) {
        insert.setString(1, task.tenant());
        insert.setString(2, task.op());
        insert.setString(3, task.id());
        insert.setString(4, task.toJson());
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Begins the transaction in which a relay holds its rows. */
  Connection begin() throws SQLException {
    Connection connection = database.getConnection();
    try {
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        // Each query must see the latest commits, and a frozen relay must lose its locks.
        statement.execute(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '60s'");
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * Locks the first rows, leaving out some tenants. Of each other tenant it gives those before the
   * first that another relay has, so that no row is sent ahead of an earlier one.
   *
   * <p>Of a tenant at its quota it gives only signals and cancels, which may be what frees that
   * quota, and only if no earlier row has their id.
   */
  Claim claim(Connection connection, Set<String> leftOut, Set<String> atQuota) throws SQLException {
    Map<Long, String> first = new LinkedHashMap<>();
    boolean more = readFirst(connection, leftOut, atQuota, first);
    Map<Long, String> locked = first.isEmpty() ? Map.of() : lock(connection, first.keySet());
    Claim claim = new Claim(new ArrayList<>(), new HashSet<>(), more);
    first.forEach(
        (seq, tenant) -> {
          String record = locked.get(seq);
          if (record == null) {
            claim.busy().add(tenant);
          } else if (!claim.busy().contains(tenant)) {
            claim.rows().add(new Row(seq, tenant, record));
          }
        });
    return claim;
  }

  void delete(Connection connection, List<Row> rows) throws SQLException {
    try (PreparedStatement delete =
        connection.prepareStatement("DELETE FROM " + name + " WHERE seq = ANY (?)")) {
      delete.setArray(1, connection.createArrayOf("bigint", rows.stream().map(Row::seq).toArray()));
      delete.executeUpdate();
    }
  }

  void refuse(Connection connection, Row row, String cause) throws SQLException {
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE " + name + " SET refusal = ? WHERE seq = ?")) {
      update.setString(1, cause);
      update.setLong(2, row.seq());
      update.executeUpdate();
    }
  }

  long countRefused() throws SQLException {
    try (Connection connection = alone();
        Statement statement = connection.createStatement();
        ResultSet count =
            statement.executeQuery("SELECT count(*) FROM " + name + " WHERE refusal IS NOT NULL")) {
      count.next();
      return count.getLong(1);
    }
  }

  int clearRefusals() throws SQLException {
    try (Connection connection = alone();
        Statement statement = connection.createStatement()) {
      return statement.executeUpdate(
          "UPDATE " + name + " SET refusal = NULL WHERE refusal IS NOT NULL");
    }
  }

  /** Notes the tenant of each row, in order. Returns whether a limit cut the list short. */
  private boolean readFirst(
      Connection connection, Set<String> leftOut, Set<String> atQuota, Map<Long, String> first)
      throws SQLException {
    long bytes = 0;
    try (PreparedStatement select =
        connection.prepareStatement(
"""
SELECT seq, tenant, octet_length(record) FROM %1$s own
WHERE refusal IS NULL AND tenant <> ALL (?)
  AND (tenant <> ALL (?) OR op IN ('signal', 'cancel') AND NOT EXISTS (
    SELECT FROM %1$s earlier
    WHERE seq < own.seq AND tenant = own.tenant AND id = own.id AND refusal IS NULL))
ORDER BY seq LIMIT %2$s
"""
                .formatted(name, BATCH_ROWS))) {
      select.setArray(1, connection.createArrayOf("text", leftOut.toArray()));
      select.setArray(2, connection.createArrayOf("text", atQuota.toArray()));
      try (ResultSet rows = select.executeQuery()) {
        while (bytes < BATCH_BYTES && rows.next()) {
          bytes += rows.getLong(3);
          first.put(rows.getLong(1), rows.getString(2));
        }
      }
    }
    return bytes >= BATCH_BYTES || first.size() == BATCH_ROWS;
  }

  /** The record of each row that was free. */
  private Map<Long, String> lock(Connection connection, Set<Long> wanted) throws SQLException {
    Map<Long, String> locked = new HashMap<>();
    try (PreparedStatement select =
        connection.prepareStatement(
            "SELECT seq, record FROM "
                + name
                + " WHERE seq = ANY (?) AND refusal IS NULL ORDER BY seq FOR UPDATE SKIP LOCKED")) {
      select.setArray(1, connection.createArrayOf("bigint", wanted.toArray()));
      try (ResultSet rows = select.executeQuery()) {
        while (rows.next()) {
          locked.put(rows.getLong(1), rows.getString(2));
        }
      }
    }
    return locked;
  }

  private boolean exists(Connection connection) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement("SELECT 1 WHERE to_regclass(?) IS NOT NULL")) {
      select.setString(1, name);
      try (ResultSet found = select.executeQuery()) {
        return found.next();
      }
    }
  }

  /** A connection that commits each statement, whatever its pool's default is. */
  private Connection alone() throws SQLException {
    Connection connection = database.getConnection();
    try {
      connection.setAutoCommit(true);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }
}
