package dev.scheduler.bench.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** CPU time so far, in microseconds. */
public final class Cpu {
  private static final long MICROS_PER_TICK = 10_000;

  private Cpu() {}

  public static long of(ProcessHandle process) {
    return process
            .info()
            .totalCpuDuration()
            .orElseThrow(() -> new BenchException("process " + process.pid() + " has ended"))
            .toNanos()
        / 1_000;
  }

  /** With all its children, also those that have ended, which only Linux's /proc tells. */
  public static long ofFamily(ProcessHandle parent) {
    return Stream.concat(Stream.of(parent), parent.descendants())
        .mapToLong(Cpu::withEndedChildren)
        .sum();
  }

  private static long withEndedChildren(ProcessHandle process) {
    try {
      return parseStat(Files.readString(Path.of("/proc/" + process.pid() + "/stat")));
    } catch (IOException e) {
      if (process.isAlive()) {
        throw new BenchException("cannot read the CPU time of process " + process.pid(), e);
      }
      return 0;
    }
  }

  /** Sums utime, stime, cutime and cstime. The name before them may hold spaces and brackets. */
  static long parseStat(String stat) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return Arrays.stream(fields, 11, 15).mapToLong(Long::parseLong).sum() * MICROS_PER_TICK;
  }
}
