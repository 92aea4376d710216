package dev.scheduler.core.diagnosis;

/**
 * One thing that is wrong. Findings with one cause and subject are the same, whichever instance
 * makes them.
 */
public record Finding(Cause cause, String subject, String evidence, String advice) {
  public String key() {
    return cause.label() + " " + subject;
  }
}
