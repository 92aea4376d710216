package dev.scheduler.core.port.topic;

/**
 * Where a forwarded record was first published.
 *
 * @param previousOffset that of the origin's last forward to the same home, or -1
 */
public record Origin(String topicId, int partition, long offset, long previousOffset) {}
