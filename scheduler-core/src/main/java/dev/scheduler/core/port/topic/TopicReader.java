package dev.scheduler.core.port.topic;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A member of the consumer group. One thread makes all calls but {@link #interrupt}. */
public interface TopicReader extends AutoCloseable {
  /** Hears, during a poll, of the partitions that this member gains and loses. */
  interface Listener {
    /**
     * The member has joined, and gained these, which may be none. They are not read until asked
     * for.
     */
    void assigned(Set<Integer> partitions);

    void revoked(Set<Integer> partitions);
  }

  /**
   * What has arrived. Each batch starts where the partition's last one ended. A batch with an
   * {@link Batch#end} comes first after a {@link #read}, and again whenever the log may have been
   * cut or its start has passed the reader.
   */
  List<Batch> poll(Duration wait);

  /** Reads an assigned partition from a position, or from its start if the topic is another. */
  void read(int partition, TopicPosition from);

  void pause(int partition, boolean paused);

  /**
   * Commits an offset, and says during a later poll whether the group accepted it from this member.
   */
  void commit(int partition, TopicPosition position, Consumer<Boolean> accepted);

  /** Makes a poll that hangs throw. */
  void interrupt();

  @Override
  void close();
}
