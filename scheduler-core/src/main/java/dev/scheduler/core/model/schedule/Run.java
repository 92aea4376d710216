package dev.scheduler.core.model.schedule;

/**
 * What became of a nominal time, or of several in a row that made no task for the same reason.
 *
 * @param throughMs the last of them
 */
public record Run(long atMs, long throughMs, Fate fate) {
  /** The order is the stored one. */
  public enum Fate {
    MADE("made", ""),
    MANUAL("made", "run by hand"),
    OVERLAPPED("skipped", "the run before it was not final"),
    CROWDED("skipped", "too many runs were queued already"),
    PAUSED("skipped", "the schedule was paused before its task was made"),
    MISSED("missed", "the service was away");

    public final String outcome;
    public final String reason;

    Fate(String outcome, String reason) {
      this.outcome = outcome;
      this.reason = reason;
    }

    public boolean made() {
      return this == MADE || this == MANUAL;
    }
  }
}
