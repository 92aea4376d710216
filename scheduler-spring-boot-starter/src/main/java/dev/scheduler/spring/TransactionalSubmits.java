package dev.scheduler.spring;

import dev.scheduler.client.Outbox;
import dev.scheduler.client.SubmitFilter;
import dev.scheduler.client.Task;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Has the injected client write each submit to the outbox, in the caller's transaction if it has
 * one.
 *
 * <p>Spring's callbacks after a commit still hold the transaction's connection, and nothing commits
 * what they write. Their tasks are committed here, on that same connection: waiting for a second
 * one could use up the pool.
 */
final class TransactionalSubmits implements SubmitFilter {
  private static final Logger log = LoggerFactory.getLogger(TransactionalSubmits.class);

  /** How long a call about a task waits for the relay. */
  private static final Duration CATCH_UP = Duration.ofSeconds(5);

  private final DataSource database;
  private final Outbox outbox;

  TransactionalSubmits(DataSource database, Outbox outbox) {
    this.database = database;
    this.outbox = outbox;
  }

  /**
   * Outside a transaction too, or a task could pass an earlier one of its key that is still in the
   * table.
   */
  @Override
  public void submit(List<Task> tasks, Consumer<List<Task>> next) {
    boolean inTransaction = TransactionSynchronizationManager.isActualTransactionActive();
    ConnectionHolder held =
        inTransaction
            ? (ConnectionHolder) TransactionSynchronizationManager.getResource(database)
            : null;
    try {
      if (inTransaction && TransactionSynchronizationManager.isSynchronizationActive()) {
        join(held, tasks);
      } else if (held != null && !held.getConnection().isReadOnly()) {
        // A listener of the transaction's end.
        outbox.add(held.getConnection(), tasks);
        commit(held.getConnection());
      } else {
        try (Connection own = database.getConnection()) {
          own.setAutoCommit(false);
          outbox.add(own, tasks);
          commit(own);
        }
      }
    } catch (SQLException e) {
      throw new UncategorizedSQLException("adding tasks to the outbox", null, e);
    }
  }

  @Override
  public void catchUp() {
    try {
      if (!outbox.awaitRelayed(CATCH_UP)) {
        log.warn("A call does not wait longer for the outbox, so it may not know the latest tasks");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void join(@Nullable ConnectionHolder held, List<Task> tasks) throws SQLException {
    // A query in another resource's transaction binds a connection too. So does JPA, which turns
    // automatic commits on again before its callbacks run, but its holder has no such mark.
    if (held == null
        || (held.getConnection().getAutoCommit() && held.isSynchronizedWithTransaction())) {
      throw new IllegalStateException(
          "a task is submitted in a transaction that does not cover the outbox's DataSource");
    }
    Connection connection = held.getConnection();
    outbox.add(connection, tasks);
    TransactionSynchronizationManager.registerSynchronization(new Ending(connection, tasks));
  }

  /**
   * Commits once more, since to a callback a transaction that is over still looks open. If it was
   * open, this commit is empty. Spring calls only one of the two methods in such a case, and which
   * depends on the callback.
   */
  private final class Ending implements TransactionSynchronization {
    private final Connection connection;
    private final List<Task> tasks;
    private boolean done;

    Ending(Connection connection, List<Task> tasks) {
      this.connection = connection;
      this.tasks = tasks;
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCommit() {
      done = true;
      try {
        commit(connection);
      } catch (SQLException e) {
        throw new UncategorizedSQLException("committing " + tasks + " to the outbox", null, e);
      }
    }

    @Override
    public void afterCompletion(int status) {
      if (status == STATUS_COMMITTED && !done) {
        afterCommit();
      }
    }
  }

  private void commit(Connection connection) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    outbox.committed();
  }
}
