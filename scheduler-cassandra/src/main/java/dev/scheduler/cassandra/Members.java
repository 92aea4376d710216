package dev.scheduler.cassandra;

import static java.util.Objects.requireNonNullElse;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import dev.scheduler.core.port.Futures;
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

  /** The lease that holds the cluster's id at format version 1. */
  private static final String FIRST_CLUSTER = "cluster";

  /** The lease that holds it from then on. See {@link #shutOutFirstRelease}. */
  private static final String LATER_CLUSTER = "cluster 2";

  private static final String MOVED = "moved";
  private static final String NOTICE =
      "the keyspace has been raised to a format that this release cannot read; run a newer release";

  /** The cluster's id, or empty if none was ever founded, and the lease that it was read from. */
  public record ClusterId(String id, String lease) {}

  /**
   * One heartbeat.
   *
   * @param id a new one each time that an instance joins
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
            "INSERT INTO %s.members (part, id, cluster, address, side) VALUES (0, ?, ?, ?, ?) USING TTL ?"
                .formatted(keyspace));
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
    return write(own, FRESH);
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
              beats.removeIf(one -> one.id().equals(MOVED));
              return beats;
            });
  }

  public CompletableFuture<ClusterId> cluster() {
    return holder(FIRST_CLUSTER)
        .thenCompose(
            id ->
                id.equals(MOVED)
                    ? holder(LATER_CLUSTER).thenApply(later -> new ClusterId(later, LATER_CLUSTER))
                    : CompletableFuture.completedFuture(new ClusterId(id, FIRST_CLUSTER)));
  }

  /** Replaces the cluster's id unless it has changed meanwhile, and says whether it did. */
  public CompletableFuture<Boolean> replace(ClusterId stale, String id) {
    return swap(stale.lease(), stale.id(), id, Duration.ZERO).thenApply(id::equals);
  }

  /**
   * Keeps instances of the first release out of any cluster for good. This is safe to repeat.
   *
   * <p>That release checks the format version only when it starts. One that was frozen or starting
   * during the raise would join again and take partitions that it cannot read. But it reads the
   * cluster's id every second and leaves when that changes, and it founds no cluster while the id
   * has a heartbeat. So the real id moves to another lease, and the old lease names a cluster whose
   * only heartbeat never expires. That heartbeat has a notice where its address should be. The old
   * instance fails to parse it, and exits with the notice as its error.
   *
   * <p>Later releases need none of this, because they keep reading the format version.
   */
  CompletableFuture<Void> shutOutFirstRelease() {
    return write(new Beat(MOVED, MOVED, NOTICE, ""), Duration.ZERO)
        .thenCompose(done -> holder(FIRST_CLUSTER))
        .thenCompose(this::moveClusterId);
  }

  /** The id is copied first, so that the members which stay see no change. */
  private CompletableFuture<Void> moveClusterId(String id) {
    return id.equals(MOVED)
        ? Futures.done()
        : swap(LATER_CLUSTER, "", id, Duration.ZERO)
            .thenCompose(copied -> swap(FIRST_CLUSTER, id, MOVED, Duration.ZERO))
            .thenCompose(this::moveClusterId);
  }

  /** Writes a heartbeat that lasts so long, or for ever if that is zero. */
  private CompletableFuture<Void> write(Beat one, Duration lasts) {
    return execute(
            beat.bind(one.id(), one.cluster(), one.address(), one.side(), (int) lasts.toSeconds())
                .setIdempotent(true))
        .thenAccept(result -> {});
  }

  /** Who holds a lease, or empty for nobody. */
  private CompletableFuture<String> holder(String lease) {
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
