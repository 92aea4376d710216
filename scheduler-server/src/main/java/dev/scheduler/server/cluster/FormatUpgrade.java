package dev.scheduler.server.cluster;

import dev.scheduler.cassandra.Members;
import dev.scheduler.cassandra.StoredFormat;
import dev.scheduler.core.actor.metrics.Timeline;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a member's gate in step with the stored format version, and raises that version once every
 * member agrees (rule 23).
 */
final class FormatUpgrade {
  private static final Logger LOG = LoggerFactory.getLogger(FormatUpgrade.class);

  /** A raise cannot be undone, so members that are just joining get this long to be noticed. */
  private static final Duration AGREED_FOR = Members.FRESH;

  private final StoredFormat format;
  private final Timeline timeline;
  private final Spell agreed = new Spell();
  private CompletableFuture<Void> call = Futures.done();
  private int noted;

  FormatUpgrade(StoredFormat format, Timeline timeline) {
    this.format = format;
    this.timeline = timeline;
    noted = format.gate().version();
    warnIfNotHeld();
  }

  /**
   * To be called every second. It never waits for Cassandra.
   *
   * @param mayRise whether this node is known to be in the current cluster, and all members agree
   * @throws SetupException if the keyspace has been raised beyond what this release reads
   */
  void step(boolean mayRise) {
    boolean raise = agreed.lasted(mayRise, AGREED_FOR);
    if (call.isDone()) {
      checkLastCall();
      call = raise ? format.raise() : format.refresh();
    }
    int version = format.gate().version();
    if (version > noted) {
      LOG.info("This instance now writes format version {}", version);
      timeline.add("format-raised", "version " + version, "from version " + noted);
      noted = version;
      warnIfNotHeld();
    }
  }

  private void checkLastCall() {
    try {
      call.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SetupException tooNew) {
        throw tooNew;
      }
      // The diagnosis reports a Cassandra that does not answer.
      LOG.debug("The format version could not be read or raised, so this is tried again", e);
    }
  }

  private void warnIfNotHeld() {
    FormatGate gate = format.gate();
    if (gate.version() > gate.limit()) {
      LOG.warn(
          "hold-format = {} has no effect, because the keyspace is at version {} already",
          gate.limit(),
          gate.version());
    }
  }
}
