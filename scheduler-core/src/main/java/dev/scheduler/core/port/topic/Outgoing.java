package dev.scheduler.core.port.topic;

/** A record for the service to publish. */
public sealed interface Outgoing {
  /** Goes to its home partition, as a submission or a forward. Its offset is ignored. */
  record ToHome(int home, String routingKey, TopicRecord record) implements Outgoing {}

  /** Goes whole to the topic of rejected records. */
  record Rejected(int partition, TopicRecord record, String reason) implements Outgoing {}
}
