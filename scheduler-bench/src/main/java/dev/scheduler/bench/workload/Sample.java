package dev.scheduler.bench.workload;

import static java.util.Objects.requireNonNull;

import dev.scheduler.bench.side.Side;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A side's counters at one moment, or their growth between two. */
record Sample(long nanos, long accepted, Map<String, Long> cpuMicros) {
  static Sample of(Side side) {
    Map<String, Long> cpu = side.cpuMicros();
    long accepted = side.workers().accepted();
    return new Sample(System.nanoTime(), accepted, cpu);
  }

  Sample minus(Sample earlier) {
    return add(earlier, -1);
  }

  Sample plus(Sample other) {
    return add(other, 1);
  }

  double seconds() {
    return nanos / 1e9;
  }

  double rate() {
    return (double) accepted / seconds();
  }

  double cpuPercent(String process) {
    return requireNonNull(cpuMicros.get(process)) / seconds() / 1e4;
  }

  /** Of one core, for all processes together. */
  double cpuPercent() {
    return totalCpuMicros() / seconds() / 1e4;
  }

  long totalCpuMicros() {
    return cpuMicros.values().stream().mapToLong(Long::longValue).sum();
  }

  String describeCpuPercent() {
    return cpuMicros.keySet().stream()
        .map(name -> name + " " + Workload.Unit.CPU.print(cpuPercent(name)))
        .collect(Collectors.joining(", "));
  }

  String describeRate() {
    long total = totalCpuMicros();
    String each =
        cpuMicros.entrySet().stream()
            .map(
                cpu ->
                    String.format(
                        Locale.ROOT, "%s %.1f", cpu.getKey(), (double) cpu.getValue() / accepted))
            .collect(Collectors.joining(", "));
    return String.format(
        Locale.ROOT,
        "%,d tasks in %.1f s on %.2f cores; CPU microseconds per task: %.1f (%s)",
        accepted,
        seconds(),
        total / seconds() / 1e6,
        (double) total / accepted,
        each);
  }

  private Sample add(Sample other, int sign) {
    Map<String, Long> cpu = new LinkedHashMap<>(cpuMicros);
    other.cpuMicros.forEach((name, micros) -> cpu.merge(name, sign * micros, Long::sum));
    return new Sample(nanos + sign * other.nanos, accepted + sign * other.accepted, cpu);
  }
}
