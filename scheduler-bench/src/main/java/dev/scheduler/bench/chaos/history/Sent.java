package dev.scheduler.bench.chaos.history;

/**
 * One record of a task. A task has at most one for each purpose.
 *
 * @param partition the Kafka partition that it was published to
 * @param offset negative if unknown
 * @param acknowledged {@link History#NEVER} if no acknowledgement came, which leaves its fate open
 */
public record Sent(
    Purpose purpose, Route route, int partition, long offset, long sent, long acknowledged) {

  /** Why a record is sent. The name is also its payload, so a run shows which record it came of. */
  public enum Purpose {
    ORIGINAL,
    DUPLICATE,
    REPLACE,
    CANCEL
  }

  /** How a record reaches the service. */
  public enum Route {
    /** Through Kafka, on the task's home partition. */
    HOME,
    /** Through Kafka, on a partition that must forward it. */
    MISROUTED,
    HTTP,
    /** There is no record: a schedule has to make the task. */
    SCHEDULE
  }

  public Sent acknowledgedAt(long time, long atOffset) {
    return new Sent(purpose, route, partition, atOffset, sent, time);
  }

  /** Whether the service must read this record before the other, if it reads both. */
  public boolean arrivesBefore(Sent other) {
    return partition == other.partition
        && (acknowledged < other.sent || (offset >= 0 && offset < other.offset));
  }
}
