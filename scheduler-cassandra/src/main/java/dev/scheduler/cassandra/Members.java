package dev.scheduler.cassandra;

import static java.util.Objects.requireNonNullElse;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How instances find each other (rule 19): a heartbeat for each, and leases that change by
 * compare-and-set. Cassandra ages the heartbeats, so the instances' clocks do not matter.
 */
public final class Members {
  /** How long a heartbeat counts. */
  public static final Duration FRESH = Duration.ofSeconds(5);

  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /**
   * One heartbeat.
   *
   * @param id another each time that an instance joins
   * @param side ranks the members that it reaches, for when one cluster id has come to name two
   *     groups
   */
  public record Beat(String id, String cluster, String address, String side) {}

  private final CqlSession session;
  private final PreparedStatement beat;
  private final PreparedStatement remove;
  private final PreparedStatement fresh;
  private final PreparedStatement holder;
  private final PreparedStatement swap;

  Members(CqlSession session, String keyspace) {
    this.session = session;
    beat =
        session.prepare(
            "INSERT INTO %s.members (part, id, cluster, address, side) VALUES (0, ?, ?, ?, ?) USING TTL %d"
                .formatted(keyspace, FRESH.toSeconds()));
    remove =
        session.prepare("DELETE FROM %s.members WHERE part = 0 AND id = ?".formatted(keyspace));
    fresh =
        session.prepare(
            "SELECT id, cluster, address, side FROM %s.members WHERE part = 0".formatted(keyspace));
    holder = session.prepare("SELECT holder FROM %s.leases WHERE name = ?".formatted(keyspace));
    swap =
        session.prepare(
            "UPDATE %s.leases USING TTL ? SET holder = ? WHERE name = ? IF holder = ?"
                .formatted(keyspace));
  }

  public CompletableFuture<Void> beat(Beat own) {
    return execute(
            beat.bind(own.id(), own.cluster(), own.address(), own.side()).setIdempotent(true))
        .thenAccept(result -> {});
  }

  public CompletableFuture<Void> remove(String id) {
    return execute(remove.bind(id).setIdempotent(true)).thenAccept(result -> {});
  }

  public CompletableFuture<List<Beat>> fresh() {
    return execute(fresh.bind().setIdempotent(true))
        .thenApply(
            result -> {
              List<Beat> beats = new ArrayList<>();
              for (var row : result.currentPage()) {
                beats.add(
                    new Beat(
                        text(row.getString(0)),
                        text(row.getString(1)),
                        text(row.getString(2)),
                        text(row.getString(3))));
              }
              return beats;
            });
  }

  /** Who holds a lease, or empty for nobody. */
  public CompletableFuture<String> holder(String lease) {
    return execute(holder.bind(lease).setIdempotent(true)).thenApply(Members::holderIn);
  }

  /**
   * Passes a lease on if {@code from} holds it, and gives its holder afterwards. Empty is nobody.
   *
   * @param lasts zero for ever
   */
  public CompletableFuture<String> swap(String lease, String from, String to, Duration lasts) {
    return execute(
            swap.bind(
                (int) lasts.toSeconds(),
                to.isEmpty() ? null : to,
                lease,
                from.isEmpty() ? null : from))
        .thenApply(result -> result.wasApplied() ? to : holderIn(result));
  }

  private static String holderIn(AsyncResultSet result) {
    var row = result.one();
    return row == null || !row.getColumnDefinitions().contains("holder")
        ? ""
        : text(row.getString("holder"));
  }

  private static String text(@Nullable String cell) {
    return requireNonNullElse(cell, "");
  }

  private CompletableFuture<AsyncResultSet> execute(BoundStatement statement) {
    return session.executeAsync(statement.setTimeout(TIMEOUT)).toCompletableFuture();
  }
}
