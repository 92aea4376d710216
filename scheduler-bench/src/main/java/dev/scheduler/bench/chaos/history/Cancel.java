package dev.scheduler.bench.chaos.history;

/**
 * A cancel over HTTP. With no answer, or with 503, it may take effect at any time or never.
 *
 * @param stale whether it asked the service not to catch up with Kafka first
 * @param status 0 if there was no answer
 * @param attempts how many attempts the task had used, by the answer
 */
public record Cancel(long asked, boolean stale, long answered, int status, int attempts) {
  public static Cancel unanswered(long asked, boolean stale) {
    return new Cancel(asked, stale, History.NEVER, 0, 0);
  }

  public boolean mayTakeEffect() {
    return status != 404 && status != 409;
  }
}
