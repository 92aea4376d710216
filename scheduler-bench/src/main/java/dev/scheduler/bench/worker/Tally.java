package dev.scheduler.bench.worker;

import dev.scheduler.bench.process.Time;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** What the handlers of one run saw. It takes no lock, since many threads share few cores. */
public final class Tally {
  /** A run's tasks are numbered from 0 to below this. */
  public static final int MAX_TASKS = 1 << 27;

  private final int keys;
  private final long timedFrom;
  private final AtomicLongArray seen = new AtomicLongArray(MAX_TASKS / Long.SIZE);
  private final AtomicLongArray startsOfKey;
  private final Histogram latenessMicros = new ConcurrentHistogram(3);
  private final AtomicLong accepted = new AtomicLong();
  private final AtomicLong repeats = new AtomicLong();
  private final AtomicLong early = new AtomicLong();
  private final AtomicLong outOfOrder = new AtomicLong();
  private final AtomicLong strangers = new AtomicLong();

  /**
   * @param keys task n has ordering key n modulo this; 0 if tasks have none
   * @param timedFrom the first task whose lateness is recorded
   */
  Tally(int keys, long timedFrom) {
    this.keys = keys;
    this.timedFrom = timedFrom;
    this.startsOfKey = new AtomicLongArray(keys);
  }

  /** The whole of a handler. */
  public void started(byte[] payload) {
    started(payload, Time.nowMicros());
  }

  void started(byte[] payload, long nowMicros) {
    long number = payload.length == Payload.BYTES ? Payload.number(payload) : -1;
    if (number < 0 || number >= MAX_TASKS) {
      strangers.incrementAndGet();
      return;
    }
    long bit = 1L << number;
    if ((seen.getAndAccumulate((int) (number / Long.SIZE), bit, (a, b) -> a | b) & bit) != 0) {
      repeats.incrementAndGet();
      return;
    }
    long lateMicros = nowMicros - Payload.dueMicros(payload);
    if (lateMicros < 0) {
      early.incrementAndGet();
    }
    if (number >= timedFrom) {
      latenessMicros.recordValue(Math.max(0, lateMicros));
    }
    if (keys > 0 && startsOfKey.getAndIncrement((int) (number % keys)) != number / keys) {
      outOfOrder.incrementAndGet();
    }
  }

  /** To be called once a task's success is durable. */
  public void accepted() {
    accepted.incrementAndGet();
  }

  long acceptedCount() {
    return accepted.get();
  }

  Verdict verdict(long published) {
    long ran = 0;
    long unpublished = 0;
    for (int word = 0; word < seen.length(); word++) {
      long below = Math.max(0, published - (long) word * Long.SIZE);
      long mask = below >= Long.SIZE ? -1 : (1L << below) - 1;
      ran += Long.bitCount(seen.get(word) & mask);
      unpublished += Long.bitCount(seen.get(word) & ~mask);
    }
    return new Verdict(
        ran,
        accepted.get(),
        repeats.get(),
        early.get(),
        outOfOrder.get(),
        strangers.get() + unpublished,
        latenessMicros.getValueAtPercentile(50) / 1e3,
        latenessMicros.getValueAtPercentile(99) / 1e3,
        latenessMicros.getMaxValue() / 1e3);
  }
}
