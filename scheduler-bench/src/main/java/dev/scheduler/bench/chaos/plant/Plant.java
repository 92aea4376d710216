package dev.scheduler.bench.chaos.plant;

import java.util.List;
import java.util.Locale;
import javassist.CannotCompileException;
import javassist.CtClass;
import javassist.CtField;
import javassist.NotFoundException;

/** A fault in the service's own code, with the guarantees that it must be seen to break. */
public enum Plant {
  /** Intake passes over one record in 20. */
  DROP_RECORDS("G1"),
  /** Tasks are stored with a time that is a second too early. */
  START_EARLY("G2"),
  /** The result of an attempt that was given up is answered as accepted. */
  ACCEPT_STALE("G3"),
  /** One success in 20 is answered as accepted, and stored as a failure. */
  FORGET_SUCCESS("G4"),
  /** An owner never looks whether another has taken its partition. */
  NO_FENCE("G3", "G4"),
  /** Ordering keys have no lines. */
  IGNORE_KEYS("G5"),
  /** A duplicate starts its task over. */
  RERUN_DUPLICATES("G6"),
  /** A new owner gives up the attempts that it inherits. */
  RESTART_ATTEMPTS("G7"),
  /** A partition puts off other tasks while tasks of a pool with no workers arrive. */
  BLOCK_BEHIND_BACKLOG("G8");

  private static final String LIFECYCLE = "model.task.Lifecycle";

  @SuppressWarnings("ImmutableEnumChecker") // List.of gives an immutable list.
  private final List<String> breaks;

  Plant(String... breaks) {
    this.breaks = List.of(breaks);
  }

  /** The fault is caught if a check of any of these fails. */
  public List<String> breaks() {
    return breaks;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * In Javassist's source text, $1 and $2 are the arguments and $_ is the value returned. Patches
   * only add code, because Javassist's setBody corrupts the class file of a record.
   */
  void patch(CoreClasses core) throws NotFoundException, CannotCompileException {
    switch (this) {
      case DROP_RECORDS ->
          core.method("port.topic.Batch", "records")
              .insertAfter(
                  """
                  java.util.List kept = new java.util.ArrayList();
                  for (int index = 0; index < $_.size(); index++) {
                    TopicRecord read = (TopicRecord) $_.get(index);
                    if (read.origin() != null || read.offset() % 20L != 19L) kept.add(read);
                  }
                  $_ = kept;
                  """);
      case START_EARLY ->
          core.method(LIFECYCLE, "schedule")
              .insertBefore("$2 = $2.withRunAt($2.runAtMs() - 1000L);");
      case ACCEPT_STALE ->
          core.method("model.task.HistoryEntry$Ending", "reported").insertAfter("$_ = true;");
      case FORGET_SUCCESS ->
          core.method(LIFECYCLE, "end")
              .insertBefore(
                  """
                  if ($2.event() == Event.SUCCEEDED && Math.random() < 0.05) {
                    $2 = new Outcome(Event.FAILED, true, null, "planted", null);
                  }
                  """);
      case NO_FENCE ->
          core.method("partition.log.Fence", "check")
              .insertAfter("$_ = java.util.concurrent.CompletableFuture.completedFuture(null);");
      case IGNORE_KEYS -> core.method("model.task.TaskKey", "ordered").insertAfter("$_ = false;");
      case RERUN_DUPLICATES ->
          core.method(LIFECYCLE, "duplicate").insertAfter("$_ = replace($1, $1.spec());");
      case RESTART_ATTEMPTS -> {
        addField(
            core.type(LIFECYCLE),
            "public static java.util.Set startedHere = java.util.concurrent.ConcurrentHashMap.newKeySet();");
        core.method(LIFECYCLE, "start")
            .insertAfter("startedHere.add(Long.valueOf($_.attempt().secret()));");
        core.method("model.task.RunningAttempt", "deadlineMs")
            .insertBefore(
                "if (!Lifecycle.startedHere.contains(Long.valueOf(token().secret()))) return 0L;");
      }
      case BLOCK_BEHIND_BACKLOG -> {
        addField(core.type(LIFECYCLE), "private long blockedUntilMs;");
        core.method(LIFECYCLE, "schedule")
            .insertBefore(
                """
                if ($2.pool().equals("unstaffed")) {
                  blockedUntilMs = System.currentTimeMillis() + 12000L;
                } else if ($2.runAtMs() < blockedUntilMs && !$1.timer()) {
                  $2 = $2.withRunAt(blockedUntilMs);
                }
                """);
      }
    }
  }

  private static void addField(CtClass type, String source) throws CannotCompileException {
    type.addField(CtField.make(source, type));
  }
}
