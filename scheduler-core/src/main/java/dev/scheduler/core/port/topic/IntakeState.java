package dev.scheduler.core.port.topic;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** How far a partition has applied its Kafka partition, and its forwards out and in (rule 7). */
public final class IntakeState {
  private TopicPosition position = TopicPosition.NONE;
  private long lastImmediateMs;

  /** By home, the offset of the last record forwarded there. */
  private final Map<Integer, Long> sent = new TreeMap<>();

  /** By origin, the offset of the last forward taken from there. */
  private final Map<Integer, Long> taken = new TreeMap<>();

  /** Whether forwards may have expired unread, so that an origin's next one may rightly skip. */
  private boolean afterGap;

  /**
   * By origin, the lowest offset taken since the gap. What it skipped may not have expired but
   * failed, and then comes again with all that followed it.
   */
  private final Map<Integer, Long> lowestSinceGap = new TreeMap<>();

  /** By origin, how far such a second sending has come, until it has caught up. */
  private final Map<Integer, Long> retaken = new TreeMap<>();

  private boolean changed;

  public TopicPosition position() {
    return position;
  }

  public Map<Integer, Long> sent() {
    return Collections.unmodifiableMap(sent);
  }

  public boolean changed() {
    return changed;
  }

  public void committed() {
    changed = false;
  }

  public void moveTo(TopicPosition next) {
    if (!next.topicId().equals(position.topicId())) {
      sent.clear();
      forgetForwardsTaken();
      afterGap = false;
    }
    changed |= !next.equals(position);
    position = next;
  }

  public void recordsExpired() {
    forgetForwardsTaken();
    afterGap = true;
    changed = true;
  }

  public void forwarded(int home, long offset) {
    sent.put(home, offset);
  }

  /**
   * Whether a forward is its origin's next: not a repeat, and not ahead of one that will be resent.
   */
  public boolean expects(Origin origin) {
    Long last = taken.get(origin.partition());
    if (last == null) {
      return afterGap || origin.previousOffset() < 0;
    }
    if (origin.offset() > last) {
      return origin.previousOffset() <= last;
    }
    return origin.offset() < lowestSinceGap.getOrDefault(origin.partition(), 0L)
        || Objects.equals(retaken.get(origin.partition()), origin.previousOffset());
  }

  public void took(Origin origin) {
    long highest = taken.merge(origin.partition(), origin.offset(), Math::max);
    if (afterGap) {
      lowestSinceGap.merge(origin.partition(), origin.offset(), Math::min);
      retaken.compute(
          origin.partition(), (from, before) -> origin.offset() < highest ? origin.offset() : null);
    }
  }

  /** The runAt of a task that names no time. It never goes back, so such tasks keep their order. */
  public long immediateMs(long publishedMs, long nowMs) {
    return Math.max(lastImmediateMs, Math.min(publishedMs, nowMs));
  }

  public void tookImmediate(long runAtMs) {
    lastImmediateMs = runAtMs;
  }

  public void write(ByteWriter out) {
    out.text(position.topicId()).number(position.offset()).number(lastImmediateMs).flag(afterGap);
    for (Map<Integer, Long> offsets : storedOffsets()) {
      out.number(offsets.size());
      offsets.forEach((partition, offset) -> out.number(partition).number(offset));
    }
  }

  public void read(ByteReader in) {
    position = new TopicPosition(in.text(), in.number());
    lastImmediateMs = in.number();
    afterGap = in.flag();
    forgetForwardsTaken();
    for (Map<Integer, Long> offsets : storedOffsets()) {
      offsets.clear();
      for (int left = in.smallNumber(); left > 0; left--) {
        offsets.put(in.smallNumber(), in.number());
      }
    }
  }

  private List<Map<Integer, Long>> storedOffsets() {
    return afterGap ? List.of(sent, taken, lowestSinceGap, retaken) : List.of(sent, taken);
  }

  private void forgetForwardsTaken() {
    taken.clear();
    lowestSinceGap.clear();
    retaken.clear();
  }
}
