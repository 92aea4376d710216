package dev.scheduler.core.growth;

import java.util.List;
import java.util.Locale;

/**
 * Where the service stands with its number of partitions. It only ever goes forward.
 *
 * @param count how many partitions callers take to be homes
 */
public record Growth(int count, Stage stage, Order order) {
  public static final int MOST_PARTITIONS = 4_096;

  /** A stored stamp follows from a stage's place in this list. */
  private static final List<Stage> STAGES = List.of(Stage.values());

  /**
   * The stages that one count goes through, in order. The first two end the doubling that made it,
   * and the last three begin the next.
   */
  public enum Stage {
    SPLITTING,
    TIDYING,
    STEADY,
    COPYING,
    /** Every instance is told to keep its submissions in order while their homes change. */
    WARNING,
    TURNING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What an operator has asked for.
   *
   * @param rate how many stored tasks all partitions together may look at in a second
   * @param settledAtMs when all producers are taken to know of the topic's new partitions
   */
  public record Order(int target, int rate, long settledAtMs, long givenAtMs) {
    /** Later orders have higher ones. */
    long stamp() {
      return (long) target << 48 | givenAtMs;
    }
  }

  /** That of a service which has never grown. */
  public static Growth founded(int count) {
    return new Growth(count, Stage.STEADY, new Order(count, 0, 0, 0));
  }

  /** Whether nothing is left to do. */
  public boolean steady() {
    return stage == Stage.STEADY && order.target() <= count;
  }

  /** Whether keys are changing homes, which takes a moment. */
  public boolean switching() {
    return stage == Stage.WARNING || stage == Stage.TURNING || stage == Stage.SPLITTING;
  }

  /** The count that is being doubled. */
  public int from() {
    return stage == Stage.SPLITTING || stage == Stage.TIDYING ? count / 2 : count;
  }

  Growth next() {
    return stage == Stage.TURNING
        ? new Growth(2 * count, Stage.SPLITTING, order)
        : new Growth(count, STAGES.get(STAGES.indexOf(stage) + 1), order);
  }

  /** Later states have higher ones. */
  long stamp() {
    return (long) count * STAGES.size() + STAGES.indexOf(stage);
  }

  /** The later state of two, with the later order. */
  Growth merge(Growth other) {
    Growth later = other.stamp() > stamp() ? other : this;
    return new Growth(
        later.count, later.stage, other.order.stamp() > order.stamp() ? other.order : order);
  }
}
