package dev.scheduler.core.model.task;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.Bytes;
import java.util.List;
import java.util.Map;

/** The steps by which a task begins and ends a wait. Each decides the task that results. */
public record Suspensions(Lifecycle lifecycle, PartitionClock clock) {
  /** The number that the ids of this task's children have in them. */
  public static long life(Task task) {
    long life = task.flowOrNone().life();
    return life != 0 ? life : task.serial();
  }

  /**
   * Gives a wait to a task whose attempt has just ended as suspended.
   *
   * @param children empty unless the wait gathers
   */
  public Task suspend(Task ended, Wait wait, List<TaskKey> children) {
    TaskDraft task = new TaskDraft(ended);
    boolean over = task.flow.steps().containsKey(wait.step());
    task.flow = task.flow.waitingFor(wait);
    if (over) {
      return resume(task, "its step was stored already");
    }
    if (wait.gathers()) {
      Gathering earlier = task.flow.gathering(wait.step());
      task.flow =
          task.flow
              .withLife(life(ended))
              .gathering(Gathering.of(wait.step(), children, clock.nextSerial(), earlier));
    }
    return task.build();
  }

  /**
   * Ends a handler's wait.
   *
   * @param cause what its step is to hold
   * @param fulfilled whether it waited for children, and all have succeeded
   */
  public Task resume(Task old, Bytes cause, boolean fulfilled, String detail) {
    TaskDraft task = new TaskDraft(old);
    task.flow = task.flow.storing(Map.of(requireNonNull(old.waiting()).step(), cause), null);
    if (fulfilled) {
      fulfil(task);
    }
    return resume(task, detail);
  }

  /** All its dependencies have succeeded. */
  public Task release(Task old) {
    TaskDraft task = new TaskDraft(old);
    fulfil(task);
    return resume(task, "its dependencies have succeeded");
  }

  /** Ends a task whose wait cannot end well, as cancelled or as dead. */
  public Task giveUp(Task old, State state, String error) {
    TaskDraft task = new TaskDraft(old);
    task.error = error;
    return lifecycle.finish(task, state, state == State.DEAD ? Event.DEAD : Event.CANCELLED, error);
  }

  /** Keeps a signal whose name is new to the task. It ends no wait by itself. */
  public Task signal(Task old, String name, Bytes payload) {
    TaskDraft task = new TaskDraft(old);
    task.flow = task.flow.signalled(name, payload);
    if (old.spec().known()) {
      lifecycle.note(task, Event.SIGNALLED, name);
    }
    return task.build();
  }

  private static void fulfil(TaskDraft task) {
    task.flow = task.flow.gathering(requireNonNull(task.flow.awaited()).asFulfilled());
  }

  private Task resume(TaskDraft task, String detail) {
    lifecycle.note(task, Event.RESUMED, detail);
    task.flow = task.flow.waitingFor(null);
    task.dueAtMs = Math.max(task.spec.runAtMs(), clock.nowMs());
    task.state = task.dueAtMs > task.spec.runAtMs() ? State.RESUMED : State.WAITING;
    return lifecycle.unlessExpired(task);
  }
}
