package dev.scheduler.core.query;

import dev.scheduler.core.bytes.Bytes;
import java.util.function.Consumer;

/**
 * A step of one doubling of the partitions. Each can be repeated, or come late, and gives the
 * partition's part in the doubling afterwards.
 *
 * @param from the count that is being doubled
 * @param rate how many stored tasks the partition may look at in a second
 * @param bequest for {@link Verb#INHERIT}, the name that the parent has given
 */
public record GrowthCall(Verb verb, int from, int rate, Bytes bequest)
    implements Call<GrowthCall.Part> {
  /** What to do, in the order of a doubling. */
  public enum Verb {
    LOOK,
    /** A parent copies its heir's tasks to the heir's tables. */
    COPY,
    /** A parent makes ready for forwards that go by the new count. */
    AWAIT,
    /**
     * Any partition stops forwarding by the old count, and answers once Kafka has the last such
     * forward. An heir then takes no record until it has inherited.
     */
    TURN,
    /** A parent gives up its heir's tasks. */
    SPLIT,
    /** An heir takes them on. */
    INHERIT,
    /** A parent deletes its bequest, and the rows of those tasks. */
    TIDY
  }

  /**
   * A partition's part in a doubling.
   *
   * @param count that by which it has its tasks, or 0 if it is the home of none
   * @param percent how far it is with copying or tidying; 100 only when it is done
   * @param staleAgoMs how long ago a producer last sent it a record that will be its heir's
   * @param held whether it is in a backup's hold
   * @param bequest the name of its last bequest, or empty
   */
  public record Part(int count, int percent, long staleAgoMs, boolean held, Bytes bequest) {}

  @Override
  public boolean aboutTasks() {
    return false;
  }

  @Override
  public void run(Call.Handler handler, Consumer<Part> reply) {
    handler.grow(this, reply);
  }
}
