package dev.scheduler.server.instance;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * A keyspace as CQL, one statement a line. Rows keep their write times, and lose their times to
 * live.
 */
final class Dump {
  private Dump() {}

  static List<String> schema(CqlSession session, String keyspace) {
    return session.execute("DESCRIBE KEYSPACE " + keyspace).all().stream()
        .map(row -> row.getString("create_statement").replaceAll("\\s+", " "))
        .toList();
  }

  /** Heartbeats are left out, since they would never expire. */
  static List<String> rows(CqlSession session, String keyspace) {
    List<String> inserts = new ArrayList<>();
    for (String table : tables(session, keyspace)) {
      boolean shelves =
          session
              .execute("SELECT * FROM " + table + " LIMIT 1")
              .getColumnDefinitions()
              .contains("shelf");
      if (table.endsWith(".members")) {
        continue;
      }
      // One query gives a row with its write time, since a running service may write between two.
      String columns = shelves ? "part, shelf, key, value, writetime(value) AS stamp" : "*";
      for (Row row : session.execute("SELECT JSON " + columns + " FROM " + table)) {
        String[] parts = row.getString(0).split(", \"stamp\": |}$", -1);
        inserts.add(
            "INSERT INTO %s JSON $$%s}$$%s;"
                .formatted(table, parts[0], shelves ? " USING TIMESTAMP " + parts[1] : ""));
      }
    }
    return inserts;
  }

  static List<String> tables(CqlSession session, String keyspace) {
    return session
        .execute("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", keyspace)
        .all()
        .stream()
        .map(row -> keyspace + "." + row.getString(0))
        .toList();
  }
}
