/** The workloads, and how each is timed and verified. */
@NullMarked
package dev.scheduler.bench.workload;

import org.jspecify.annotations.NullMarked;
