/** What the workloads need of a scheduler, ours or a peer. */
@NullMarked
package dev.scheduler.bench.side;

import org.jspecify.annotations.NullMarked;
