package dev.scheduler.bench.workload;

import java.util.List;

/**
 * One side's result in one workload.
 *
 * @param detail what else was seen, for people
 * @param faults what the verification found
 */
public record Figure(double value, String detail, List<String> faults) {}
