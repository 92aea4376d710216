package dev.scheduler.client;

import org.jspecify.annotations.Nullable;

/** What a running attempt asks of the service, or in a test, of a stand-in. */
interface FlowCalls {
  /** What came of a report. */
  enum Status {
    ACCEPTED,
    STALE,
    UNAVAILABLE,
    /** The service or a proxy will never take it. */
    REFUSED
  }

  /** Tries once to store steps and progress. */
  Status report(Attempt attempt, News news);

  /** A page of inputs, as the route gives it. The first has no cursor. */
  String inputs(Attempt attempt, String step, @Nullable String cursor);
}
