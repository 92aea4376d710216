package dev.scheduler.client;

/** Hears what the service made of each result, for metrics or logs. */
@FunctionalInterface
public interface ResultListener {
  /**
   * Called once for each result that the service has answered. Further results wait meanwhile, so
   * keep it short. Calls may come from several threads.
   *
   * @param accepted true if the result is stored; false if it was stale and changed nothing
   */
  void answered(Attempt attempt, Result result, boolean accepted);
}
