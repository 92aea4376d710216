/** The command behind {@code bin/bench}: its options, the order of a run, and the report. */
@NullMarked
package dev.scheduler.bench;

import org.jspecify.annotations.NullMarked;
