package dev.scheduler.core.port.topic;

/**
 * Where a forwarded record was first published.
 *
 * @param previousOffset that of the origin's last forward to the same home, or -1
 * @param generation how often the origin's log has been cut (rule 20)
 * @param acknowledgedOffset that of the last such forward that Kafka had acknowledged when this one
 *     was sent, or -1
 * @param count the count of partitions that it went by, or 0 for the one that the service was
 *     created with
 */
public record Origin(
    String topicId,
    int partition,
    long offset,
    long previousOffset,
    long generation,
    long acknowledgedOffset,
    int count) {
  /** An origin as format 1 has it. */
  public Origin(String topicId, int partition, long offset, long previousOffset) {
    this(topicId, partition, offset, previousOffset, 0, -1);
  }

  /** An origin in a service that has never grown. */
  public Origin(
      String topicId,
      int partition,
      long offset,
      long previousOffset,
      long generation,
      long acknowledgedOffset) {
    this(topicId, partition, offset, previousOffset, generation, acknowledgedOffset, 0);
  }
}
