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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Has the injected client write each submit to the outbox, in the caller's transaction if it has
 * one.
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
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      addInTransaction(tasks);
    } else {
      addAlone(tasks);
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

  private void addInTransaction(List<Task> tasks) {
    Connection connection =
        TransactionSynchronizationManager.hasResource(database)
            ? DataSourceUtils.getConnection(database)
            : null;
    try {
      if (connection == null || connection.getAutoCommit()) {
        throw new IllegalStateException(
            "a task is submitted in a transaction that does not cover the outbox's DataSource");
      }
      outbox.add(connection, tasks);
    } catch (SQLException e) {
      throw new UncategorizedSQLException("adding tasks to the outbox", null, e);
    } finally {
      DataSourceUtils.releaseConnection(connection, database);
    }
    TransactionSynchronizationManager.registerSynchronization(new Completion(tasks));
  }

  private void addAlone(List<Task> tasks) {
    try (Connection connection = database.getConnection()) {
      connection.setAutoCommit(false);
      outbox.add(connection, tasks);
      connection.commit();
    } catch (SQLException e) {
      throw new UncategorizedSQLException("adding tasks to the outbox", null, e);
    }
    outbox.committed();
  }

  /** Wakes the relay after the commit. */
  private final class Completion implements TransactionSynchronization {
    private List<Task> inDoubt;

    Completion(List<Task> tasks) {
      inDoubt = tasks;
    }

    @Override
    public void beforeCompletion() {
      inDoubt = List.of();
    }

    @Override
    public void afterCommit() {
      outbox.committed();
    }

    /**
     * To an {@code afterCommit} callback the transaction still looks open, but nothing may commit
     * what it writes. So its tasks are added once more, which their ids make harmless.
     */
    @Override
    public void afterCompletion(int status) {
      if (status == STATUS_COMMITTED && !inDoubt.isEmpty()) {
        addAlone(inDoubt);
      }
    }
  }
}
