package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.query.BackupCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a partition's tables and snapshot as they are while a backup copies them (rule 27). Tasks
 * go on, in memory and in the log. The hold gives way when its time is up, or before they would
 * have to wait.
 */
final class BackupHold {
  /** A hold that is prepared and never begun must not stop flows for longer. */
  private static final long PREPARED_MS = 10_000;

  private final PartitionContext context;
  private @Nullable TaskKey note;
  private String hold = "";
  private long untilMs;
  private String lastEnd = "";
  private @Nullable Preparation preparation;

  /** Compared by identity, since a hold may be prepared again after its first try was given up. */
  private static final class Preparation {
    final String hold;
    final long untilSteadyMs;

    /** Those that wait for its checkpoint. */
    final List<Consumer<BackupCall.Part>> callers = new ArrayList<>();

    Preparation(String hold, long untilSteadyMs) {
      this.hold = hold;
      this.untilSteadyMs = untilSteadyMs;
    }
  }

  /** Goes on with the last owner's hold, whose note the log has put in memory. */
  BackupHold(PartitionContext context) {
    this.context = context;
    context
        .memory()
        .tasks()
        .filter(task -> Notes.isBackupHold(task.key()) && task.open())
        .findAny()
        .ifPresent(this::adopt);
  }

  void call(BackupCall call, Consumer<BackupCall.Part> reply) {
    run();
    Preparation prepared =
        preparation != null && preparation.hold.equals(call.hold()) ? preparation : null;
    switch (call.verb()) {
      case LOOK -> {}
      case PREPARE -> {
        if (note == null && preparation == null) {
          // The caller has seen the stored format rise.
          context.state().format().raiseTo(2);
          prepare(new Preparation(call.hold(), context.steadyMs() + PREPARED_MS));
        }
      }
      case BEGIN -> {
        if (prepared != null) {
          prepared.callers.add(reply);
          // A repeated call must not wait for a second checkpoint, which the hold would keep back.
          if (prepared.callers.size() == 1) {
            context
                .journal()
                .afterCheckpoint(
                    () -> {
                      if (preparation == prepared) {
                        begin(call);
                      }
                      prepared.callers.forEach(this::answer);
                    });
          }
          return;
        }
      }
      case END -> {
        if (prepared != null || call.hold().isEmpty()) {
          prepare(null);
        }
        if (call.hold().isEmpty() || call.hold().equals(hold)) {
          end("it was ended by a call");
        }
      }
    }
    answer(reply);
  }

  /** Ends what is over. The end is in a commit before, or with, that of the next checkpoint. */
  void run() {
    if (preparation != null && context.steadyMs() >= preparation.untilSteadyMs) {
      prepare(null);
    }
    if (note != null && context.nowMs() >= untilMs) {
      end("its time ran out");
    } else if (note != null && context.journal().needsCheckpoint()) {
      end("more changed than the memory setting has room for");
    }
  }

  /** Whether it holds, or is about to. */
  boolean holding() {
    return note != null || preparation != null;
  }

  long idleMs() {
    return preparation != null
        ? preparation.untilSteadyMs - context.steadyMs()
        : note != null ? untilMs - context.nowMs() : Long.MAX_VALUE;
  }

  private void prepare(@Nullable Preparation next) {
    preparation = next;
    context.flows().post.keepLetters(next != null);
  }

  private void begin(BackupCall call) {
    prepare(null);
    Task made =
        Notes.backupHold(
            context.state().clock().nextSerial(),
            new ByteWriter().text(call.hold()).number(context.nowMs() + call.forMs()).toBytes());
    context.memory().create(made);
    adopt(made);
  }

  private void adopt(Task stored) {
    ByteReader in = new ByteReader(Notes.content(stored));
    note = stored.key();
    hold = in.text();
    // The last owner's clock may have been ahead.
    untilMs = Math.min(in.number(), context.nowMs() + BackupCall.LONGEST_MS);
    context.journal().holdCheckpoints(true);
  }

  private void end(String why) {
    if (note != null) {
      context.memory().strike(note);
      context.journal().holdCheckpoints(false);
      context.journal().hurry();
      note = null;
      hold = "";
      lastEnd = why;
    }
  }

  private void answer(Consumer<BackupCall.Part> reply) {
    context.reply(reply, new BackupCall.Part(hold, untilMs, lastEnd));
  }
}
