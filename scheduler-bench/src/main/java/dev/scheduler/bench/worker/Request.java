package dev.scheduler.bench.worker;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What the benchmark asks of the worker process: one line of JSON, answered by one. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(Request.Begin.class),
  @JsonSubTypes.Type(Request.Count.class),
  @JsonSubTypes.Type(Request.End.class)
})
sealed interface Request {
  /** Starts workers with a new tally. The address may hold a password, so it is no argument. */
  record Begin(String address, Staff staff, int keys, long timedFrom) implements Request {}

  /** Answered with the number of accepted results. */
  record Count() implements Request {}

  /** Stops the workers, and is answered with the verdict. */
  record End(long published) implements Request {}
}
