package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a suspended task waits for.
 *
 * @param step where the cause of its end is stored
 * @param named whether the handler named {@code untilMs}, which is otherwise counted from a clock
 * @param gathers whether it waits for the members of the {@link Gathering} of its step
 */
public record Wait(
    String step,
    long sinceMs,
    @Nullable Long untilMs,
    boolean named,
    List<String> signals,
    boolean gathers) {
  static Wait forDependencies(long nowMs) {
    return new Wait(Gathering.AFTER, nowMs, null, false, List.of(), true);
  }

  static Wait read(ByteReader in) {
    return new Wait(
        in.text(),
        in.number(),
        in.optionalNumber(),
        in.flag(),
        in.list(ByteReader::text),
        in.flag());
  }

  ByteWriter write(ByteWriter out) {
    out.text(step).number(sinceMs).optionalNumber(untilMs).flag(named);
    return out.list(signals, (signal, to) -> to.text(signal)).flag(gathers);
  }

  public boolean forDependencies() {
    return step.equals(Gathering.AFTER);
  }

  /** As it would be if it had not begun by a clock that was ahead (rule 21). */
  Wait begunBy(long nowMs) {
    long aheadMs = Math.max(0, sinceMs - nowMs);
    Long end = untilMs == null || named ? untilMs : Long.valueOf(untilMs - aheadMs);
    return new Wait(step, sinceMs - aheadMs, end, named, signals, gathers);
  }
}
