package dev.scheduler.core.bytes;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The format version that this instance may write, to the store, the topic and the wire (rule 23).
 * It reads every version up to {@link #NEWEST}, but writes one only when all instances read it.
 */
public final class FormatGate {
  public static final int NEWEST = 2;

  /** The refusal of what only format 2 can store. */
  public static final String NO_FLOWS = needsTwo("flows, notify and cancel-all");

  private final AtomicInteger version;
  private final int limit;

  public FormatGate(int version) {
    this(version, NEWEST);
  }

  public FormatGate(int version, int limit) {
    this.version = new AtomicInteger(version);
    this.limit = limit;
  }

  /**
   * The highest version that this instance agrees to raise the keyspace to. It does not keep the
   * instance from writing a version that the keyspace has already.
   */
  public int limit() {
    return limit;
  }

  public int version() {
    return version.get();
  }

  public boolean allows(int wanted) {
    return version() >= wanted;
  }

  /** Takes note that the keyspace is at this version. A version never goes back. */
  public void raiseTo(int stored) {
    version.accumulateAndGet(stored, Math::max);
  }

  /** Why some features cannot be used yet. */
  public static String needsTwo(String features) {
    return features
        + " need format 2, and the upgrade to it is not finished; scheduler cluster says what holds it back";
  }
}
