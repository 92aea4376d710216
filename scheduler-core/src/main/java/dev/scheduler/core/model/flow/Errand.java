package dev.scheduler.core.model.flow;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Watch;

/**
 * Something that a partition owes the home of a task, which may be itself. Doing one twice, or
 * late, changes nothing (rule 24). The tags are stored.
 */
public sealed interface Errand {
  /** The task whose home does it. */
  TaskKey task();

  /**
   * Whether it goes with the floods. Those keep their order, so that no child is cancelled or
   * missed before it is made, and they hold up no other errand.
   */
  default boolean bulk() {
    return false;
  }

  void write(ByteWriter out);

  static Errand read(ByteReader in) {
    int tag = in.tag();
    TaskKey task = TaskKey.read(in);
    return switch (tag) {
      case 0 -> new Run(task, TaskCodec.readSpec(in));
      case 1 -> new Make(task, TaskCodec.readSpec(in), Parent.read(in), in.flag());
      case 2 -> new Observe(task, Watch.read(in), in.flag());
      case 3 -> new Drop(task, Watch.read(in), in.flag());
      case 4 ->
          new Report(
              new Watch(task, in.number(), in.number(), in.smallNumber()),
              in.text(),
              Ending.read(in));
      case 5 -> new Tell(task, in.number(), Ending.read(in));
      case 6 -> new Close(task, in.number(), in.number(), in.flag(), in.flag(), in.smallNumber());
      case 7 -> new Erase(task, in.number());
      default -> throw new MalformedException("there is no kind of errand " + tag);
    };
  }

  /** Makes a schedule's run, unless it exists. */
  record Run(TaskKey task, TaskSpec spec) implements Errand {
    @Override
    public void write(ByteWriter out) {
      TaskCodec.writeSpec(task.write(out.tag(0)), spec);
    }
  }

  /**
   * Makes a child, or watches the task that has its identity.
   *
   * @param again whether the wait is being repeated, which starts its failed children over
   */
  record Make(TaskKey task, TaskSpec spec, Parent parent, boolean again) implements Errand {
    @Override
    public boolean bulk() {
      return true;
    }

    @Override
    public void write(ByteWriter out) {
      TaskCodec.writeSpec(task.write(out.tag(1)), spec);
      parent.write(out).flag(again);
    }
  }

  /**
   * Asks for a report of a task's end.
   *
   * @param child whether the task has been made, and so is lost if it does not exist
   */
  record Observe(TaskKey task, Watch watch, boolean child) implements Errand {
    @Override
    public boolean bulk() {
      return child;
    }

    @Override
    public void write(ByteWriter out) {
      watch.write(task.write(out.tag(2))).flag(child);
    }
  }

  /** Says that a wait is over. The task is cancelled if that wait made it. */
  record Drop(TaskKey task, Watch watch, boolean child) implements Errand {
    @Override
    public boolean bulk() {
      return child;
    }

    @Override
    public void write(ByteWriter out) {
      watch.write(task.write(out.tag(3))).flag(child);
    }
  }

  /** Tells a wait that a member has ended. It has that member's id unless it succeeded. */
  record Report(Watch watch, String id, Ending ending) implements Errand {
    @Override
    public TaskKey task() {
      return watch.waiter();
    }

    @Override
    public void write(ByteWriter out) {
      ending.write(watch.write(out.tag(4)).text(id));
    }
  }

  /** Reports a task's end to those of its watchers that are notes, and came before that serial. */
  record Tell(TaskKey task, long serial, Ending ending) implements Errand {
    @Override
    public boolean bulk() {
      return true;
    }

    @Override
    public void write(ByteWriter out) {
      ending.write(task.write(out.tag(5)).number(serial));
    }
  }

  /**
   * Drops the members that a round of a gathering has not heard of, from a page of its roll on.
   *
   * @param forget whether it goes on to erase the gathering's notes, unless the task still needs
   *     them
   */
  record Close(TaskKey task, long gathering, long round, boolean children, boolean forget, int page)
      implements Errand {
    public static Close of(TaskKey task, Gathering gathering, boolean forget) {
      return new Close(
          task, gathering.number(), gathering.round(), gathering.ofChildren(), forget, 0);
    }

    public Close from(int nextPage) {
      return new Close(task, gathering, round, children, forget, nextPage);
    }

    @Override
    public void write(ByteWriter out) {
      task.write(out.tag(6))
          .number(gathering)
          .number(round)
          .flag(children)
          .flag(forget)
          .number(page);
    }
  }

  /** Deletes the notes of a gathering that is closed. */
  record Erase(TaskKey task, long gathering) implements Errand {
    @Override
    public boolean bulk() {
      return true;
    }

    @Override
    public void write(ByteWriter out) {
      task.write(out.tag(7)).number(gathering);
    }
  }
}
