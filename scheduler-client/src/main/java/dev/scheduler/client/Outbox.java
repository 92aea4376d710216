package dev.scheduler.client;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Submits tasks as part of a database transaction: they run if and only if it commits. They are
 * written to a table, from which a relay sends them on.
 *
 * <pre>{@code
 * Outbox outbox = Outbox.builder(dataSource, client).start();
 * outbox.add(connection, task);
 * connection.commit();
 * }</pre>
 *
 * <p>Any number of processes may relay one table. A tenant's tasks are sent in the order in which
 * they were added, if that was in one transaction, or the first had committed before the second was
 * added. A task's {@code delay} counts from when it is sent.
 */
public final class Outbox implements AutoCloseable {
  private final OutboxTable table;
  private final OutboxRelay relay;

  private Outbox(OutboxTable table, OutboxRelay relay) {
    this.table = table;
    this.relay = relay;
  }

  /**
   * Begins an outbox in this database. Its relay sends with the client, which should have a {@code
   * retryFor} of zero, since the relay tries again by itself and holds a connection meanwhile.
   */
  public static Builder builder(DataSource database, SchedulerClient client) {
    return new Builder(database, client);
  }

  /** Adds tasks to the connection's transaction. It does not commit. */
  public void add(Connection connection, Task... tasks) throws SQLException {
    add(connection, List.of(tasks));
  }

  /** The same for a list. */
  public void add(Connection connection, List<Task> tasks) throws SQLException {
    table.insert(connection, SchedulerClient.inHandlersTrace(tasks));
  }

  /** Tells the relay of a commit, so that it need not wait for its next look at the table. */
  public void committed() {
    relay.wake();
  }

  /**
   * Waits until the relay has been through the table after each commit that it was told of. Returns
   * false if the time ran out first.
   */
  public boolean awaitRelayed(Duration atMost) throws InterruptedException {
    return relay.awaitRelayed(atMost);
  }

  /** Why tasks cannot be relayed at present, if so. They stay in the table. */
  public Optional<String> trouble() {
    return relay.trouble();
  }

  /** The tenants whose tasks wait in the table because they are at a quota. */
  public Set<String> tenantsAtQuota() {
    return relay.tenantsAtQuota();
  }

  /**
   * How many tasks the service has refused. Each stays in the table, with the cause in {@code
   * refusal}.
   */
  public long refused() throws SQLException {
    return table.countRefused();
  }

  /** Has the refused tasks sent again, and gives their number. */
  public int resendRefused() throws SQLException {
    int count = table.clearRefusals();
    committed();
    return count;
  }

  /** Stops the relay, after a last try of up to 5 s. What is left waits for the next relay. */
  @Override
  public void close() {
    relay.close();
  }

  /** Sets up an outbox. */
  public static final class Builder {
    private final DataSource database;
    private final SchedulerClient client;
    private String table = "scheduler_outbox";
    private boolean createTable = true;
    private Duration interval = Duration.ofSeconds(1);

    private Builder(DataSource database, SchedulerClient client) {
      this.database = database;
      this.client = client;
    }

    /** The table, perhaps with its schema. The default is {@code scheduler_outbox}. */
    public Builder table(String table) {
      if (!table.matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,62}")) {
        throw new IllegalArgumentException(
            "the outbox's table must be a name of letters, digits and _, perhaps after a schema and a dot");
      }
      this.table = table;
      return this;
    }

    /** Whether a missing table is made, as it is by default. */
    public Builder createTable(boolean createTable) {
      this.createTable = createTable;
      return this;
    }

    /** How often the relay looks for tasks that it was not told of. The default is 1 s. */
    public Builder interval(Duration interval) {
      Forms.limit("interval", interval);
      this.interval = interval;
      return this;
    }

    /**
     * Starts the relay, on a daemon thread.
     *
     * @throws SQLException if the table is missing and cannot be made
     */
    public Outbox start() throws SQLException {
      OutboxTable rows = new OutboxTable(database, table);
      rows.prepare(createTable);
      return new Outbox(rows, new OutboxRelay(rows, client, interval));
    }
  }
}
