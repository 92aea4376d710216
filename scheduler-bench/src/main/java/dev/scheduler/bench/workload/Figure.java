package dev.scheduler.bench.workload;

import java.util.List;

/**
 * One side's result in one workload.
 *
 * @param detail what else was seen, for people
 * @param faults what the verification found
 */
public record Figure(double value, String detail, List<String> faults) {
  /** The median of several rounds, with the faults of them all. */
  public static Figure median(List<Figure> rounds) {
    double[] values = rounds.stream().mapToDouble(Figure::value).sorted().toArray();
    return new Figure(
        (values[(values.length - 1) / 2] + values[values.length / 2]) / 2,
        "",
        rounds.stream().flatMap(round -> round.faults().stream()).toList());
  }
}
