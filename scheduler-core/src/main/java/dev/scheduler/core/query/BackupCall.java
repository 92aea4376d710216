package dev.scheduler.core.query;

import java.util.function.Consumer;

/**
 * A step of a backup's hold. Each can be repeated, and gives the partition's part in the hold
 * afterwards.
 */
public record BackupCall(Verb verb, String hold, long forMs) implements Call<BackupCall.Part> {
  /** The longest that a hold may last. */
  public static final long LONGEST_MS = 15 * 60_000;

  /** What to do. */
  public enum Verb {
    LOOK,
    /** Strikes no letter off until its next checkpoint. */
    PREPARE,
    /** Makes that checkpoint, and then no other. It does nothing unless this owner has prepared. */
    BEGIN,
    /** Ends the hold if it is this one, or with an empty name, whichever it is. */
    END
  }

  /**
   * A partition's part in a hold.
   *
   * @param hold empty if it is in none
   * @param lastEnd why its last one ended, if this owner knows
   */
  public record Part(String hold, long untilMs, String lastEnd) {}

  @Override
  public void run(Call.Handler handler, Consumer<Part> reply) {
    handler.backup(this, reply);
  }
}
