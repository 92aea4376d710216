package dev.scheduler.core.topic;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
      taken.clear();
      afterGap = false;
    }
    changed |= !next.equals(position);
    position = next;
  }

  public void recordsExpired() {
    taken.clear();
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
    return origin.offset() > last && origin.previousOffset() <= last;
  }

  public void took(Origin origin) {
    taken.put(origin.partition(), origin.offset());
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
    for (Map<Integer, Long> offsets : List.of(sent, taken)) {
      out.number(offsets.size());
      offsets.forEach((partition, offset) -> out.number(partition).number(offset));
    }
  }

  public void read(ByteReader in) {
    position = new TopicPosition(in.text(), in.number());
    lastImmediateMs = in.number();
    afterGap = in.flag();
    for (Map<Integer, Long> offsets : List.of(sent, taken)) {
      offsets.clear();
      for (int left = in.smallNumber(); left > 0; left--) {
        offsets.put(in.smallNumber(), in.number());
      }
    }
  }
}
