package dev.scheduler.server.handler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Finds the processes that one command has started, by a variable that they all inherit. That
 * reaches a child which has left the process group and whose parent has exited.
 *
 * <p>It reads Linux's {@code /proc}, and finds nothing on other systems. Only processes that are
 * younger than the command have their variables searched.
 */
final class MarkedProcesses {
  private static final Path PROC = Path.of("/proc");

  /** A machine that starts processes without pause must not keep the search going for ever. */
  private static final int MAX_LISTINGS = 10;

  private static final int MAX_READS = 100;
  private static final long REREAD_NANOS = 1_000_000;

  /**
   * Each command gets a variable with its own name, so that a worker that runs inside a command
   * does not overwrite the outer command's mark.
   */
  private final String variable =
      "SCHEDULER_TASK_MARK_" + UUID.randomUUID().toString().replace("-", "");

  private final long sinceTicks = ticksSinceBoot();

  /** The name of the variable to give the command. */
  String variable() {
    return variable;
  }

  /** Lists processes until no new one appears, since a process may fork while it is looked at. */
  void forEach(Consumer<ProcessHandle> action) {
    Set<String> seen = new HashSet<>();
    boolean foundNew = true;
    for (int listings = 0; foundNew && listings < MAX_LISTINGS; listings++) {
      foundNew = false;
      String[] names = new File(PROC.toString()).list();
      for (String name : names == null ? new String[0] : names) {
        if (Character.isDigit(name.charAt(0)) && seen.add(name)) {
          foundNew = true;
          if (isMarked(PROC.resolve(name))) {
            ProcessHandle.of(Long.parseLong(name)).ifPresent(action);
          }
        }
      }
    }
  }

  private boolean isMarked(Path process) {
    try {
      Stat stat = Stat.of(process);
      for (int reads = 0; reads < MAX_READS && stat.mayBeChildSince(sinceTicks); reads++) {
        String variables = Files.readString(process.resolve("environ"), ISO_8859_1);
        if (variables.contains(variable)) {
          return true;
        }
        stat = Stat.of(process);
        if (stat.programLoaded() && stat.variablesBytes() == variables.length()) {
          return false;
        }
        // The process is in the middle of an exec, during which its variables cannot be read.
        LockSupport.parkNanos(REREAD_NANOS);
      }
      return false;
    } catch (IOException | NumberFormatException goneOrAnotherUsers) {
      return false;
    }
  }

  /** The clock of a process's start time, which counts hundredths of a second. */
  private static long ticksSinceBoot() {
    try {
      String uptime = Files.readString(PROC.resolve("uptime"), ISO_8859_1);
      return Long.parseLong(uptime.substring(0, uptime.indexOf(' ')).replace(".", ""));
    } catch (IOException notLinux) {
      return 0;
    }
  }

  /** What {@code /proc/PID/stat} says of a process. */
  private record Stat(
      long startTicks, boolean hasMemory, boolean programLoaded, long variablesBytes) {
    // These are the numbers that the manual page proc(5) gives the fields.
    private static final int STATE = 3;
    private static final int START_TIME = 22;
    private static final int VSIZE = 23;
    private static final int START_CODE = 26;
    private static final int ENV_START = 50;
    private static final int ENV_END = 51;

    static Stat of(Path process) throws IOException {
      String line = Files.readString(process.resolve("stat"), ISO_8859_1);
      // The program's name comes before the state, in brackets, and may hold any character.
      String[] fields = line.substring(line.lastIndexOf(')') + 1).strip().split(" ", -1);
      return new Stat(
          field(fields, START_TIME),
          field(fields, VSIZE) != 0,
          field(fields, START_CODE) != 0,
          field(fields, ENV_END) - field(fields, ENV_START));
    }

    /** Zombies and the kernel's threads have no memory. */
    boolean mayBeChildSince(long ticks) {
      return hasMemory && startTicks >= ticks;
    }

    private static long field(String[] fields, int number) {
      return number - STATE < fields.length ? Long.parseUnsignedLong(fields[number - STATE]) : 0;
    }
  }
}
