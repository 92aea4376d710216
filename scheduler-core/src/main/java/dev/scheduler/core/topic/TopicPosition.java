package dev.scheduler.core.topic;

/** The next offset to read. It means nothing in a topic with another id (rule 8). */
public record TopicPosition(String topicId, long offset) {
  /** The position of a partition that has read nothing. */
  public static final TopicPosition NONE = new TopicPosition("", 0);

  public boolean reaches(TopicPosition other) {
    return topicId.equals(other.topicId) && offset >= other.offset;
  }
}
