package dev.scheduler.cassandra;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The keyspace's format version, and the gate that follows it (rule 23). The gate opens only to a
 * version that has been read back from Cassandra.
 */
public final class StoredFormat {
  private final CqlSession session;
  private final String keyspace;
  private final Members members;
  private final FormatGate gate;
  private final PreparedStatement read;
  private final PreparedStatement raise;

  private StoredFormat(CqlSession session, String keyspace, Members members, int limit) {
    this.session = session;
    this.keyspace = keyspace;
    this.members = members;
    gate = new FormatGate(1, limit);
    read = session.prepare("SELECT schema_version FROM " + keyspace + ".service WHERE id = 0");
    raise =
        session.prepare(
            "UPDATE "
                + keyspace
                + ".service SET schema_version = ? WHERE id = 0 IF schema_version = ?");
  }

  static StoredFormat open(CqlSession session, String keyspace, Members members, int limit) {
    StoredFormat format = new StoredFormat(session, keyspace, members, limit);
    try {
      format.refresh().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof SetupException tooNew ? tooNew : e;
    }
    return format;
  }

  static void requireReadable(String keyspace, int stored) {
    if (stored > FormatGate.NEWEST) {
      throw new SetupException(
          "keyspace %s has schema version %d, but this release knows only up to %d; run a newer release"
              .formatted(keyspace, stored, FormatGate.NEWEST));
    }
  }

  public FormatGate gate() {
    return gate;
  }

  /**
   * Brings the gate up to the stored version. Fails with a {@link SetupException} if this release
   * cannot read that version.
   */
  public CompletableFuture<Void> refresh() {
    return session
        .executeAsync(read.bind().setIdempotent(true))
        .toCompletableFuture()
        .thenCompose(result -> follow(requireNonNull(result.one()).getInt(0)));
  }

  /**
   * Raises the stored version to this instance's limit, unless another instance has just changed
   * it. The caller must know that every member agrees.
   */
  public CompletableFuture<Void> raise() {
    int from = gate.version();
    return from >= gate.limit()
        ? refresh()
        : session
            .executeAsync(raise.bind(gate.limit(), from))
            .toCompletableFuture()
            .thenCompose(result -> refresh());
  }

  /**
   * The instance that raised the version may have died straight afterwards, so each instance makes
   * sure for itself that the first release is shut out before it writes anything new.
   */
  private CompletableFuture<Void> follow(int stored) {
    requireReadable(keyspace, stored);
    return gate.allows(stored)
        ? Futures.done()
        : members.shutOutFirstRelease().thenRun(() -> gate.raiseTo(stored));
  }
}
