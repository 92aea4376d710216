package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.partition.tables.Fingerprints;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Stands between the consumer and {@link Arrivals}, and notices when Kafka's log has been cut, even
 * if it has grown again since (rule 20).
 *
 * <p>Whenever the consumer finds its place anew, this has it go back to the last record that was
 * read, and compares that with its fingerprint. If they differ it goes further back until one
 * matches, and reads on to the first that does not. The log was cut there.
 */
final class CutCheck {
  private enum Phase {
    /** The consumer has been sent to an offset, and has not said where it is. */
    PLACING,
    COMPARING,
    READING,
    /** A cut was found, and waits behind the records that were read before it. */
    CUT
  }

  private final PartitionContext context;
  private final Arrivals arrivals;
  private final Outbox outbox;
  private final Fingerprints fingerprints;
  private final Deque<Batch> batches = new ArrayDeque<>();

  private Phase phase = Phase.PLACING;
  private boolean loading;

  /** How many records of the first batch have been looked at. */
  private int passed;

  /** Where the consumer was sent, and where it turned out to be. */
  private long askedOffset;

  private long placedOffset;
  private long logEnd;
  private long stepBack;

  /** The offset after the last record that matched, or -1. */
  private long matchedTo;

  /** Whether that record had a fingerprint to match. */
  private boolean compared;

  CutCheck(PartitionContext context, Arrivals arrivals, Outbox outbox) {
    this.context = context;
    this.arrivals = arrivals;
    this.outbox = outbox;
    fingerprints = context.state().fingerprints();
  }

  /** Whether the partition's position is known to be one in the log as it now is. */
  boolean trusted() {
    return phase == Phase.READING;
  }

  /** Sends the consumer to the last record that was read. */
  void begin() {
    stepBack = 1;
    long tail = arrivals.tail().offset();
    // With no fingerprint yet, as after an upgrade, the last record is read to take one.
    readFrom(knownEnd() == 0 ? Math.max(0, tail - 1) : Math.min(tail, knownEnd() - 1));
  }

  /** The cut has been applied, so reading goes on from there. */
  void resume() {
    fingerprints.forgetFrom(arrivals.tail().offset());
    begin();
  }

  void receive(Batch batch) {
    if (phase == Phase.CUT) {
      outbox.consumed(batch.bytes());
    } else {
      batches.add(batch);
    }
  }

  /** Passes on the new records of the batches so far. */
  void run() {
    while (!batches.isEmpty() && !loading) {
      Batch batch = batches.element();
      if (batch.end() != null && phase != Phase.PLACING) {
        begin();
        return;
      }
      if (phase == Phase.PLACING) {
        place(batch);
      }
      if (!pass(batch)) {
        return;
      }
      batches.remove();
      passed = 0;
      arrivals.endBatch(batch.to().offset(), batch.bytes());
    }
  }

  private void place(Batch batch) {
    arrivals.enterTopic(batch.to().topicId());
    placedOffset = batch.to().offset();
    logEnd = requireNonNull(batch.end());
    matchedTo = -1;
    phase = Phase.COMPARING;
    if (batch.expired() > 0) {
      arrivals.skipExpired(placedOffset);
    }
  }

  /**
   * Whether the whole batch has been passed on. If not, it waits for a read or has been dropped.
   */
  private boolean pass(Batch batch) {
    for (; passed < batch.records().size(); passed++) {
      TopicRecord record = batch.records().get(passed);
      if (phase == Phase.COMPARING
          && !(record.offset() < readTo() ? matches(record) : conclude())) {
        return false;
      }
      if (record.offset() >= knownEnd()) {
        fingerprints.add(arrivals.tail().topicId(), record);
      }
      if (record.offset() >= arrivals.tail().offset()) {
        arrivals.add(record);
      }
    }
    return phase != Phase.COMPARING
        || batch.to().offset() < Math.min(readTo(), logEnd)
        || conclude();
  }

  private boolean matches(TopicRecord record) {
    if (knownEnd() > 0 && !fingerprints.has(record.offset())) {
      loading = true;
      context.watch(fingerprints.load(record.offset()).thenRun(() -> loading = false));
      return false;
    }
    int known = knownEnd() == 0 ? Fingerprints.UNKNOWN : fingerprints.at(record.offset());
    if (known != Fingerprints.UNKNOWN && known != Fingerprints.of(record)) {
      diverged();
      return false;
    }
    matchedTo = record.offset() + 1;
    compared = known != Fingerprints.UNKNOWN;
    return true;
  }

  /** All that can be compared has been. Returns whether the log is the one that was read. */
  private boolean conclude() {
    boolean lastRecordFound = matchedTo >= knownEnd() || knownEnd() <= placedOffset;
    if (logEnd >= readTo() && lastRecordFound) {
      phase = Phase.READING;
    } else {
      diverged();
    }
    return phase == Phase.READING;
  }

  private void diverged() {
    boolean atStartOfLog = placedOffset == 0 || placedOffset > askedOffset;
    if (matchedTo < 0 && !atStartOfLog && knownEnd() > 0) {
      readFrom(Math.max(0, placedOffset - stepBack));
      stepBack *= 4;
    } else {
      boolean exact = matchedTo < 0 ? atStartOfLog : compared;
      arrivals.cut(matchedTo < 0 ? placedOffset : matchedTo, readTo(), exact);
      dropBatches();
      phase = Phase.CUT;
    }
  }

  private void readFrom(long offset) {
    dropBatches();
    phase = Phase.PLACING;
    askedOffset = offset;
    outbox.read(new TopicPosition(arrivals.tail().topicId(), offset));
  }

  private void dropBatches() {
    outbox.consumed(batches.stream().mapToLong(Batch::bytes).sum());
    batches.clear();
    passed = 0;
  }

  private long knownEnd() {
    return fingerprints.end(arrivals.tail().topicId());
  }

  /** How far any owner has read. An earlier one may have read further than it applied. */
  private long readTo() {
    return Math.max(arrivals.tail().offset(), knownEnd());
  }
}
