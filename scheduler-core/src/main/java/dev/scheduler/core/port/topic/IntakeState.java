package dev.scheduler.core.port.topic;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /**
   * By origin, the offset up to which forwards have been taken or are gone for good, so that a late
   * copy is not taken for one that failed. It matters only after a gap, and format 1 does not store
   * it.
   */
  private final Map<Integer, Long> settled = new TreeMap<>();

  /** How often this partition's log has been cut (rule 20). */
  private long generation;

  /** By origin, the generation of the last forward taken from there, unless that is the first. */
  private final Map<Integer, Long> generations = new TreeMap<>();

  private boolean changed;

  public TopicPosition position() {
    return position;
  }

  public Map<Integer, Long> sent() {
    return Collections.unmodifiableMap(sent);
  }

  public long generation() {
    return generation;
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
      generations.clear();
      settled.clear();
    }
    changed |= !next.equals(position);
    position = next;
  }

  public void recordsExpired() {
    taken.forEach(
        (origin, offset) -> {
          if (!lowestSinceGap.containsKey(origin)) {
            settled.put(origin, offset);
          }
        });
    forgetForwardsTaken();
    afterGap = true;
    changed = true;
  }

  /**
   * Goes back to where Kafka's log was cut. In format 2 the forwards that were taken stay taken,
   * since an origin's next one says whether it skips lost ones. Format 1 has neither that nor
   * another generation to go to.
   */
  public void cut(TopicPosition at, boolean newGeneration) {
    position = at;
    if (newGeneration) {
      generation++;
      sent.clear();
      changed = true;
    } else {
      recordsExpired();
    }
  }

  public void forwarded(int home, long offset) {
    sent.put(home, offset);
  }

  /**
   * Whether a forward is its origin's next: not a repeat, and not ahead of one that will be resent.
   */
  public boolean expects(Origin origin) {
    long known = generations.getOrDefault(origin.partition(), 0L);
    if (origin.generation() < known
        || (origin.generation() == known
            && origin.offset() <= settled.getOrDefault(origin.partition(), -1L))) {
      return false;
    }
    if (followsLostForwards(origin)) {
      return true;
    }
    Long last = lastTaken(origin);
    if (last == null) {
      return afterGap || origin.previousOffset() < 0;
    }
    if (origin.offset() > last) {
      return origin.previousOffset() <= last;
    }
    return origin.offset() < lowestSinceGap.getOrDefault(origin.partition(), 0L)
        || Objects.equals(retaken.get(origin.partition()), origin.previousOffset());
  }

  /** Whether a forward can only be a repeat, since a later one of its origin has been taken. */
  public boolean hasPassed(Origin origin) {
    long known = generations.getOrDefault(origin.partition(), 0L);
    long last =
        Math.max(
            taken.getOrDefault(origin.partition(), -1L),
            settled.getOrDefault(origin.partition(), -1L));
    return origin.generation() < known || (origin.generation() == known && origin.offset() <= last);
  }

  /**
   * Whether a forward skips only others that Kafka had acknowledged. Those would have come before
   * it, so Kafka has lost them, and nobody will send them again.
   */
  public boolean followsLostForwards(Origin origin) {
    Long last = lastTaken(origin);
    return (last != null || !afterGap)
        && origin.previousOffset() <= origin.acknowledgedOffset()
        && origin.previousOffset() > requireNonNullElse(last, -1L);
  }

  public void took(Origin origin) {
    if (origin.generation() > generations.getOrDefault(origin.partition(), 0L)) {
      generations.put(origin.partition(), origin.generation());
      Stream.of(taken, lowestSinceGap, retaken, settled)
          .forEach(offsets -> offsets.remove(origin.partition()));
    }

    long highest = taken.merge(origin.partition(), origin.offset(), Math::max);
    if (afterGap) {
      if (origin.acknowledgedOffset() >= 0) {
        settled.merge(origin.partition(), origin.acknowledgedOffset(), Math::max);
      }
      lowestSinceGap.merge(origin.partition(), origin.offset(), Math::min);
      retaken.compute(
          origin.partition(), (from, before) -> origin.offset() < highest ? origin.offset() : null);
    }
  }

  /** The runAt of a task that names no time. It never goes back, so such tasks keep their order. */
  public long immediateMs(long publishedMs, long nowMs) {
    return Math.max(lastImmediateMs, Math.min(publishedMs, nowMs));
  }

  public long lastImmediateMs() {
    return lastImmediateMs;
  }

  public void tookImmediate(long runAtMs) {
    lastImmediateMs = runAtMs;
  }

  /** Keeps a reading of a clock that was ahead from putting off later tasks (rule 21). */
  public void clockWentBackTo(long nowMs) {
    changed |= lastImmediateMs > nowMs;
    lastImmediateMs = Math.min(lastImmediateMs, nowMs);
  }

  public void write(ByteWriter out, int version) {
    out.text(position.topicId()).number(position.offset()).number(lastImmediateMs).flag(afterGap);
    if (version >= 2) {
      out.number(generation);
    }
    for (Map<Integer, Long> offsets : storedOffsets(version)) {
      out.number(offsets.size());
      offsets.forEach((partition, offset) -> out.number(partition).number(offset));
    }
  }

  public void read(ByteReader in, int version) {
    position = new TopicPosition(in.text(), in.number());
    lastImmediateMs = in.number();
    afterGap = in.flag();
    generation = version >= 2 ? in.number() : 0;
    forgetForwardsTaken();
    for (Map<Integer, Long> offsets : storedOffsets(version)) {
      offsets.clear();
      for (int left = in.smallNumber(); left > 0; left--) {
        offsets.put(in.smallNumber(), in.number());
      }
    }
  }

  private @Nullable Long lastTaken(Origin origin) {
    return origin.generation() == generations.getOrDefault(origin.partition(), 0L)
        ? taken.get(origin.partition())
        : null;
  }

  private List<Map<Integer, Long>> storedOffsets(int version) {
    List<Map<Integer, Long>> all = new ArrayList<>(List.of(sent, taken));
    if (afterGap) {
      all.addAll(List.of(lowestSinceGap, retaken));
    }
    if (version >= 2) {
      all.addAll(List.of(generations, settled));
    }
    return all;
  }

  private void forgetForwardsTaken() {
    taken.clear();
    lowestSinceGap.clear();
    retaken.clear();
  }
}
