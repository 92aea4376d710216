package dev.scheduler.core.pool.roster;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The pools that have called their rolls lately. The registry keeps this in memory only. */
public final class KnownPools {
  /** A running pool calls its roll at least this often. */
  public static final long CALL_EVERY_MS = 30_000;

  /** A pool that has ended with its instance says no goodbye, so its row runs out. */
  static final long FORGET_AFTER_MS = 4 * CALL_EVERY_MS;

  private record Row(long epoch, boolean unused, long heardAtMs) {}

  /** In the order that they were last heard. */
  private final Map<String, Row> rows = new LinkedHashMap<>();

  /** Takes note of a roll call, and returns whether it comes from the pool's newest epoch. */
  public boolean hear(RollCall call, long nowMs) {
    forgetSilent(nowMs);
    Row before = rows.get(call.pool());
    if (before != null && before.epoch() > call.epoch()) {
      return false;
    }
    rows.remove(call.pool());
    rows.put(call.pool(), new Row(call.epoch(), call.unused(), nowMs));
    return true;
  }

  /** The pools that have tasks or workers. */
  public Set<String> inUse(long nowMs) {
    forgetSilent(nowMs);
    return rows.entrySet().stream()
        .filter(row -> !row.getValue().unused())
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  private void forgetSilent(long nowMs) {
    var oldest = rows.values().iterator();
    while (oldest.hasNext() && nowMs - oldest.next().heardAtMs() > FORGET_AFTER_MS) {
      oldest.remove();
    }
  }
}
