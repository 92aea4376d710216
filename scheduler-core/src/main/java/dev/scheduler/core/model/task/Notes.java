package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.topic.Routing;
import java.util.List;
import java.util.UUID;

/**
 * What a partition stores for flows beside its tasks. A note has the form of a task under a
 * reserved id, so the log, checkpoints, cache and audit serve it, as they serve a schedule's timer.
 * Its content is its payload. No pool and no list sees it, and it stays until it is struck off.
 */
public final class Notes {
  private static final String LETTER = "\2";
  private static final String WATCHER = "\3";
  private static final String OF_GATHERING = "\4";

  private static final String CANCEL_ALL = "\5";
  private static final String BACKUP_HOLD = "\7";

  /** Names the note that says how far the partition has come with erasures. */
  public static final TaskKey ERASURE = new TaskKey("", "", "\6");

  /** What {@link #homeHash} gives for a note of the partition itself. */
  public static final int NO_HOME = -1;

  /** The id of a note that belongs to a task has that task's hash, in so many digits. */
  private static final int HASH_DIGITS = 6;

  private Notes() {}

  /**
   * The hash that says where a task, a timer or a note is at home. A task's notes have its hash, so
   * they go with it when its partition is split.
   */
  public static int homeHash(TaskKey key) {
    String id = key.id();
    if (!key.hidden() || key.timer()) {
      return Routing.hash(key.routingKey());
    }
    return id.startsWith(WATCHER) || id.startsWith(OF_GATHERING) || id.startsWith(CANCEL_ALL)
        ? Integer.parseInt(id, 1, 1 + HASH_DIGITS, Character.MAX_RADIX)
        : NO_HOME;
  }

  /** Names what stays of a cancel-all that has an id. */
  public static TaskKey cancelAll(TaskKey record) {
    return ofTask(
        CANCEL_ALL,
        record,
        UUID.nameUUIDFromBytes(record.write(new ByteWriter()).toBytes().array()).toString());
  }

  /** A note that only says that something was done, and expires as a final task does. */
  public static Task mark(TaskKey key, long serial, long nowMs) {
    return new Task(
        key,
        TaskSpec.unknown(nowMs),
        State.CANCELLED,
        serial,
        nowMs,
        Task.Placement.AHEAD,
        false,
        0,
        null,
        null,
        null,
        null,
        List.of(),
        null,
        null);
  }

  /**
   * What the partition owes another, or the topic of outcomes.
   *
   * @param tray names the lane in which it waits
   * @param dueAtMs 0 unless it is postdated
   */
  public static Task letter(int tray, long serial, long dueAtMs, Bytes content) {
    return note(new TaskKey("", "", LETTER + digits(serial)), tray, serial, dueAtMs, content);
  }

  /**
   * Says that the partition makes no checkpoint. It is struck off before the next, so only the log
   * ever has it.
   */
  public static Task backupHold(long serial, Bytes content) {
    return of(new TaskKey("", "", BACKUP_HOLD + digits(serial)), content);
  }

  public static boolean isBackupHold(TaskKey key) {
    return key.id().startsWith(BACKUP_HOLD);
  }

  public static boolean isLetter(TaskKey key) {
    return key.id().startsWith(LETTER);
  }

  public static int tray(Task letter) {
    return letter.spec().priority();
  }

  /** A watch on a task that has too many to hold them itself. */
  public static Task watcher(TaskKey watched, Watch watch, long serial) {
    return note(
        watcherKey(watched, watch),
        0,
        serial,
        0,
        watch.write(watched.write(new ByteWriter())).toBytes());
  }

  public static TaskKey watcherKey(TaskKey watched, Watch watch) {
    byte[] both = watch.write(watched.write(new ByteWriter())).toBytes().array();
    return ofTask(WATCHER, watched, UUID.nameUUIDFromBytes(both).toString());
  }

  public static boolean isWatcher(TaskKey key) {
    return key.id().startsWith(WATCHER);
  }

  public static TaskKey watched(Task watcher) {
    return TaskKey.read(new ByteReader(content(watcher)));
  }

  public static Watch watch(Task watcher) {
    ByteReader in = new ByteReader(content(watcher));
    TaskKey.read(in);
    return Watch.read(in);
  }

  /** Names the note that says which members of a gathering have ended. */
  public static TaskKey tally(TaskKey waiter, long gathering) {
    return ofGathering(waiter, gathering, "");
  }

  /** Names a page of the members' identities. */
  public static TaskKey roll(TaskKey waiter, long gathering, int page) {
    return ofGathering(waiter, gathering, ":" + digits(page));
  }

  /** Names the note that says how one member ended. */
  public static TaskKey input(TaskKey waiter, long gathering, int index) {
    return ofGathering(waiter, gathering, "." + digits(index));
  }

  /** A tally, a page of a roll, or an input. */
  public static Task of(TaskKey key, Bytes content) {
    return note(key, 0, 0, 0, content);
  }

  public static Bytes content(Task note) {
    return note.spec().payload();
  }

  private static TaskKey ofGathering(TaskKey waiter, long gathering, String part) {
    return ofTask(OF_GATHERING, waiter, digits(gathering) + part);
  }

  private static TaskKey ofTask(String kind, TaskKey task, String name) {
    String hash = digits(Routing.hash(task.routingKey()));
    return new TaskKey(
        task.tenant(), "", kind + "0".repeat(HASH_DIGITS - hash.length()) + hash + name);
  }

  private static String digits(long number) {
    return Long.toString(number, Character.MAX_RADIX);
  }

  private static Task note(TaskKey key, int tray, long serial, long dueAtMs, Bytes content) {
    TaskSpec spec =
        new TaskSpec("", "", tray, content, 0, RetryPolicy.DEFAULT, 0, null, null, null);
    return new Task(
        key,
        spec,
        State.WAITING,
        serial,
        dueAtMs,
        Task.Placement.AHEAD,
        false,
        0,
        null,
        null,
        null,
        null,
        List.of(),
        null,
        null);
  }
}
