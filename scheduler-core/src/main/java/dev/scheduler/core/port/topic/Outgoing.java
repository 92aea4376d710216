package dev.scheduler.core.port.topic;

import dev.scheduler.core.bytes.Bytes;

/** A record for the service to publish. */
public sealed interface Outgoing {
  /** Goes to its home partition, as a submission or a forward. Its offset is ignored. */
  record ToHome(int home, String routingKey, TopicRecord record) implements Outgoing {}

  /**
   * Goes to the topic of outcomes.
   *
   * @param brief stands in if that topic refuses the event for its size
   */
  record Ended(String key, Bytes event, Bytes brief) implements Outgoing {}

  /** Goes whole to the topic of rejected records. */
  record Rejected(int partition, TopicRecord record, String reason) implements Outgoing {}
}
