package dev.scheduler.core.diagnosis;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Signature;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;

/**
 * The failed attempts of one pool and type that share a signature, with the newest as their
 * example.
 *
 * @param tenant whose they all are, or empty if they are counted across tenants
 */
public record Failure(
    Work work,
    String signature,
    String label,
    long count,
    long dead,
    long firstAtMs,
    long lastAtMs,
    TaskKey task,
    String error,
    String tenant) {
  private static final int VERSION = 1;

  public static Failure of(Event event, Task task, long nowMs) {
    String signature = Signature.of(task);
    return new Failure(
        Work.of(task),
        signature,
        Signature.label(event, signature),
        1,
        task.state() == State.DEAD ? 1 : 0,
        nowMs,
        nowMs,
        task.key(),
        requireNonNullElse(task.summary().error(), ""),
        task.key().tenant());
  }

  public static Failure read(ByteReader in) {
    return new Failure(
        new Work(in.version(VERSION).text(), in.text()),
        in.text(),
        in.text(),
        in.number(),
        in.number(),
        in.number(),
        in.number(),
        TaskKey.read(in),
        in.text(),
        in.hasMore() ? in.text() : "");
  }

  public ByteWriter write(ByteWriter out) {
    out.tag(VERSION).text(work.pool()).text(work.type()).text(signature).text(label);
    return task.write(out.number(count).number(dead).number(firstAtMs).number(lastAtMs))
        .text(error)
        .text(tenant);
  }

  /** A key that is equal for failures of the same pool, type, signature and tenant. */
  public String group() {
    return work.pool()
        + '\0'
        + work.type()
        + '\0'
        + signature
        + (tenant.isEmpty() ? "" : '\0' + tenant);
  }

  public Failure ofAnyTenant() {
    return new Failure(work, signature, label, count, dead, firstAtMs, lastAtMs, task, error, "");
  }

  /** Failures that are counted across tenants go by their example. */
  public boolean isOf(String name) {
    return task.tenant().equals(name);
  }

  /** The same failures without their signature, for when there is no room to tell them apart. */
  Failure lumpedUnder(Work wider) {
    return new Failure(
        wider, Work.OTHERS.type(), "", count, dead, firstAtMs, lastAtMs, task, error, "");
  }

  public Failure plus(Failure other) {
    Failure newer = other.lastAtMs >= lastAtMs ? other : this;
    return new Failure(
        work,
        signature,
        newer.label,
        count + other.count,
        dead + other.dead,
        Math.min(firstAtMs, other.firstAtMs),
        newer.lastAtMs,
        newer.task,
        newer.error,
        tenant);
  }
}
