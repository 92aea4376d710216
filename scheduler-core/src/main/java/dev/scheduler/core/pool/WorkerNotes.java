package dev.scheduler.core.pool;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a pool must know of its workers before it takes their polls, and cannot learn from them.
 *
 * @param stamp rises with each write, also from one owner of the pool to the next
 * @param callers for each worker, the name of the access token that it polls with
 * @param draining the workers that are to get no more tasks
 * @param holds when each hold that they have asked for ends
 */
public record WorkerNotes(
    long stamp, Map<String, String> callers, Set<String> draining, Map<String, Long> holds) {
  public static final WorkerNotes NONE = new WorkerNotes(0, Map.of(), Set.of(), Map.of());

  private static final int VERSION = 1;

  static WorkerNotes read(Bytes stored) {
    ByteReader in = new ByteReader(stored).version(VERSION);
    WorkerNotes notes =
        new WorkerNotes(in.number(), new HashMap<>(), new HashSet<>(), new HashMap<>());
    for (int left = in.smallNumber(); left > 0; left--) {
      notes.callers.put(in.text(), in.text());
    }
    for (int left = in.smallNumber(); left > 0; left--) {
      notes.holds.put(in.text(), in.number());
    }
    while (in.hasMore()) {
      notes.draining.add(in.text());
    }
    return notes;
  }

  Bytes toBytes() {
    ByteWriter out = new ByteWriter().tag(VERSION).number(stamp).number(callers.size());
    callers.forEach((worker, caller) -> out.text(worker).text(caller));
    out.number(holds.size());
    holds.forEach((held, untilMs) -> out.text(held).number(untilMs));
    draining.forEach(out::text);
    return out.toBytes();
  }
}
