package dev.scheduler.core.diagnosis;

/**
 * What keeps some of a pool's due tasks from starting.
 *
 * @param section {@code tenants} or {@code types} if it concerns one of those; else empty
 * @param name that tenant or type
 * @param limit the setting or the count that is in the way
 * @param waitedMs at least how long the oldest of them has waited
 */
public record HoldUp(
    Reason reason,
    String pool,
    String section,
    String name,
    String limit,
    long ready,
    long waitedMs) {
  /** The limit of a tenant that its own settings have paused. */
  public static final String IN_ALL_POOLS = "in all pools";

  public HoldUp withTasks(long count, long ms) {
    return new HoldUp(reason, pool, section, name, limit, count, ms);
  }

  public String subject() {
    return section.isEmpty() ? "pool " + pool : kind() + " " + name + " in pool " + pool;
  }

  /** What is in the way, as a clause. */
  public String obstacle() {
    return switch (reason) {
      case NO_WORKERS ->
          section.isEmpty() ? subject() + " has no workers" : "no worker takes " + subject();
      case PAUSED ->
          limit.isEmpty() ? subject() + " is paused" : "tenant " + name + " is paused " + limit;
      case HELD -> subject() + " is held until " + limit + ", as a worker has asked";
      case CONCURRENCY_LIMIT -> subject() + " is at its maxRunning of " + limit;
      case RATE_LIMIT -> subject() + " is at its rate of " + limit;
      case RESERVED -> "what is free in " + subject() + " is reserved for other tenants";
      case WORKERS_BUSY -> "the workers of " + subject() + " are busy (" + limit + ")";
      case PARTITION_UNAVAILABLE ->
          subject() + " has moved, and not every partition has named its running attempts";
      default -> subject() + " has a free slot for it";
    };
  }

  public String advice() {
    String setting =
        "scheduler pools set "
            + pool
            + " "
            + Words.shell(
                section
                    + "."
                    + name
                    + (reason != Reason.CONCURRENCY_LIMIT ? ".rate=N/s" : ".maxRunning=N"));
    return switch (reason) {
      case NO_WORKERS ->
          "Start a worker for it, or check that producers and workers spell the pool and the type alike.";
      case HELD ->
          "That ends by itself. What its tasks call has asked for a pause, so a rate may suit it better: "
              + setting;
      case PAUSED ->
          !limit.isEmpty()
              ? "If that is not meant, run: scheduler tenants resume " + name
              : "If that is not meant, run: scheduler pools resume "
                  + pool
                  + (section.isEmpty() ? "" : " --" + kind() + " " + Words.shell(name));
      case CONCURRENCY_LIMIT, RATE_LIMIT ->
          "If what the tasks call can take more, raise the limit: " + setting;
      case RESERVED ->
          "Start more workers, or lower the reservations that this shows: scheduler pools show "
              + pool;
      case WORKERS_BUSY ->
          "Start more workers. This shows who holds the slots: scheduler pools show " + pool;
      case PARTITION_UNAVAILABLE -> "That takes seconds. If it lasts, run: scheduler cluster";
      default -> "It starts in a moment.";
    };
  }

  private String kind() {
    return section.equals("tenants") ? "tenant" : "type";
  }
}
