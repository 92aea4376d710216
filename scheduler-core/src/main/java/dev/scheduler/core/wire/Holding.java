package dev.scheduler.core.wire;

import java.util.Locale;

/**
 * Where an instance stands with one partition.
 *
 * @param epoch 0 unless the partition serves calls
 */
public record Holding(int partition, long epoch, Phase phase) {
  /** The SlaveRegistry has an epoch, and is found, as if it were this partition. */
  public static final int REGISTRY = -1;

  public enum Phase {
    /** It was fenced or has failed, and waits for Kafka's word that it may take over again. */
    UNOWNED,
    RECOVERING,
    /** It is loaded, but still reads its backlog, or its pools still gather their attempts. */
    RECONCILING,
    RUNNING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public boolean serving() {
    return epoch > 0;
  }
}
