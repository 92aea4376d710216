package dev.scheduler.core.model.task;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.task.QueueKey;

/** What stays in memory of a running task, even when the task itself does not. */
public record RunningAttempt(
    Token token,
    String worker,
    QueueKey queue,
    long runAtMs,
    long serial,
    long deadlineMs,
    boolean cancelled) {

  public static RunningAttempt of(int partition, Task task) {
    Attempt attempt = requireNonNull(task.attempt());
    return new RunningAttempt(
        new Token(partition, task.key(), attempt.secret()),
        attempt.worker(),
        task.queue(),
        task.spec().runAtMs(),
        task.serial(),
        attempt.deadlineMs(),
        attempt.cancelled());
  }

  public static RunningAttempt read(int partition, ByteReader in) {
    return new RunningAttempt(
        new Token(partition, TaskKey.read(in), in.sortable()),
        in.text(),
        QueueKey.read(in),
        in.number(),
        in.number(),
        in.number(),
        in.flag());
  }

  public void write(ByteWriter out) {
    token.key().write(out).sortable(token.secret()).text(worker);
    queue.write(out).number(runAtMs).number(serial).number(deadlineMs).flag(cancelled);
  }
}
