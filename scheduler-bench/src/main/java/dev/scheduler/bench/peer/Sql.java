package dev.scheduler.bench.peer;

import dev.scheduler.bench.process.BenchException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Statements that set up a peer's tables. */
record Sql(DataSource database) {
  void execute(String sql) {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new BenchException("PostgreSQL refused a statement", e);
    }
  }
}
