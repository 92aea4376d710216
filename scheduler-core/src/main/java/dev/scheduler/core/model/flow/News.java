package dev.scheduler.core.model.flow;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Wait;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a result says beside its outcome.
 *
 * @param fault why it is invalid, which makes the task dead
 */
public record News(
    Map<String, Bytes> steps,
    @Nullable Bytes progress,
    @Nullable Request request,
    @Nullable String fault) {
  public static News invalid(String fault) {
    return new News(Map.of(), null, null, fault);
  }

  /**
   * A wait as a handler asks for it.
   *
   * @param children null if it waits for none, which differs from waiting for all of none
   */
  public record Request(
      String step,
      @Nullable List<Child> children,
      List<String> signals,
      @Nullable Long forMs,
      @Nullable Long untilMs) {
    public Wait begun(long nowMs) {
      Long endMs = forMs == null ? untilMs : Long.valueOf(Math.min(Times.MAX_MS, nowMs + forMs));
      return new Wait(step, nowMs, endMs, untilMs != null, signals, children != null);
    }
  }
}
