package dev.scheduler.core.port.topic;

/** The next offset to read. It means nothing in a topic with another id (rule 8). */
public record TopicPosition(String topicId, long offset) {
  /** The position of a partition that has read nothing. */
  public static final TopicPosition NONE = new TopicPosition("", 0);

  public boolean reaches(TopicPosition other) {
    return topicId.equals(other.topicId) && offset >= other.offset;
  }

  /** How many records are between here and a later position, which may be in a newer topic. */
  public long recordsUntil(TopicPosition end) {
    return Math.max(0, end.offset - (topicId.equals(end.topicId) ? offset : 0));
  }
}
