package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.topic.TopicPosition;

/**
 * Which keys a partition is the home of, and how far it has come with giving half of them to its
 * heir. The log and the snapshots keep it.
 */
public final class Territory {
  /** The steps of a parent's split, in order. Their names are stored. */
  public enum Stage {
    WHOLE,
    /**
     * It copies the tasks that will leave to its heir's tables, and keeps the copies up to date.
     */
    COPYING,
    COPIED,
    /** It has given them up, and keeps its bequest until the heir has that. */
    SPLIT,
    /** It deletes their rows from its own tables. */
    TIDYING
  }

  private final int partition;
  private final int founding;
  private int count;
  private Stage stage = Stage.WHOLE;
  private int bucket;
  private Bytes from = IdScanner.START;
  private Bytes bequest = Bytes.EMPTY;
  private int awaitedCount;
  private int turnsTo;
  private TopicPosition turnAt = TopicPosition.NONE;
  private long turnGeneration;
  private boolean changed;

  /** That of a partition which has taken part in no growth of a service founded with so many. */
  public Territory(int partition, int founding) {
    this.partition = partition;
    this.founding = founding;
    count = partition < founding ? founding : 0;
    turnsTo = founding;
  }

  /** The count of partitions by which it has its tasks, or 0 if it is the home of none. */
  public int count() {
    return count;
  }

  /** How many partitions the service was created with. */
  public int founding() {
    return founding;
  }

  /** The partition that its tasks would be in if the service had never grown. */
  public int root() {
    return partition % founding;
  }

  /** The partition that gets half of its keys at its next split. */
  public int heir() {
    return partition + count;
  }

  public Stage stage() {
    return stage;
  }

  /**
   * Whether a key is its own. A parent's tables have rows of others until it has tidied, and an
   * heir's are its parent's until it has inherited.
   */
  public boolean has(TaskKey key) {
    if (count <= founding) {
      return count > 0;
    }
    int hash = Notes.homeHash(key);
    return hash == Notes.NO_HOME || hash % count == partition;
  }

  public boolean has(LaneKey.Line line) {
    return has(anyOf(line));
  }

  public boolean copying() {
    return stage == Stage.COPYING || stage == Stage.COPIED;
  }

  /**
   * Whether the heir is to have a copy of this task or note. Both halves keep every letter, so that
   * neither can send a later one ahead of it.
   */
  public boolean bequeaths(TaskKey key) {
    if (!copying()) {
      return false;
    }
    int hash = Notes.homeHash(key);
    return hash == Notes.NO_HOME ? Notes.isLetter(key) : hash % (2 * count) == heir();
  }

  public boolean bequeaths(LaneKey.Line line) {
    return bequeaths(anyOf(line));
  }

  /** How often the service had doubled when it got its present keys. */
  int doublings() {
    return Integer.numberOfTrailingZeros(count / founding);
  }

  /** The bucket of tasks that copying or tidying has reached. */
  public int bucket() {
    return bucket;
  }

  /** Where it goes on in that bucket. */
  public Bytes from() {
    return from;
  }

  public void walkedTo(int nextBucket, Bytes nextKey) {
    bucket = nextBucket;
    from = nextKey;
    changed = true;
  }

  public void enter(Stage next) {
    stage = next;
    walkedTo(0, IdScanner.START);
  }

  /** The name of what it has left to its heir. */
  public Bytes bequest() {
    return bequest;
  }

  /** Gives up the heir's keys. */
  public void split(Bytes bequestName) {
    count *= 2;
    bequest = bequestName;
    enter(Stage.SPLIT);
  }

  /** Becomes a home, as one of so many. */
  public void inherit(int grownCount) {
    count = grownCount;
    changed = true;
  }

  /** The highest count that it has been told to expect forwards by, or 0. */
  public int awaitedCount() {
    return awaitedCount;
  }

  /** From now on, forwards may come that go by this count. */
  public void await(int grownCount) {
    changed |= grownCount > awaitedCount;
    awaitedCount = Math.max(awaitedCount, grownCount);
  }

  /**
   * Whether a forward that went by this count is to be taken. One by a count that it has not been
   * told of is from a growth that a restore has undone, and its origin sends it again by the
   * restored count.
   */
  public boolean takesForwardsBy(int forwardsCount) {
    return forwardsCount <= Math.max(awaitedCount, turnsTo);
  }

  /** The count that it forwards by, or will once it has passed {@link #turnAt}. */
  public int turnsTo() {
    return turnsTo;
  }

  public TopicPosition turnAt() {
    return turnAt;
  }

  /**
   * Forwards by a new count from a position on (rule 28). Whoever reads a record again therefore
   * sends it to the same home.
   */
  public void turn(int grownCount, TopicPosition at, long generation) {
    turnsTo = grownCount;
    turnAt = at;
    turnGeneration = generation;
    changed = true;
  }

  /** Whether a position is at or past the turn. After a cut, every position is. */
  public boolean turned(TopicPosition position, long generation) {
    return generation != turnGeneration
        || !position.topicId().equals(turnAt.topicId())
        || position.offset() >= turnAt.offset();
  }

  /** Whether it is an heir that has turned, and so takes no record until it has inherited. */
  public boolean awaitsBequest() {
    return count == 0 && partition < turnsTo;
  }

  public boolean changed() {
    return changed;
  }

  public void committed() {
    changed = false;
  }

  public void write(ByteWriter out) {
    out.number(count).text(stage.name()).number(bucket).bytes(from).bytes(bequest);
    out.number(awaitedCount)
        .number(turnsTo)
        .text(turnAt.topicId())
        .number(turnAt.offset())
        .number(turnGeneration);
  }

  public void read(ByteReader in) {
    count = in.smallNumber();
    stage = Stage.valueOf(in.text());
    bucket = in.smallNumber();
    from = in.bytes();
    bequest = in.bytes();
    awaitedCount = in.smallNumber();
    turnsTo = in.smallNumber();
    turnAt = new TopicPosition(in.text(), in.number());
    turnGeneration = in.number();
  }

  private static TaskKey anyOf(LaneKey.Line line) {
    return new TaskKey(line.tenant(), line.orderingKey(), "any");
  }
}
