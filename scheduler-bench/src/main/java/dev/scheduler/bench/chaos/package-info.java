/** Runs real processes under load and faults, and has the outcome checked. bin/chaos starts it. */
@NullMarked
package dev.scheduler.bench.chaos;

import org.jspecify.annotations.NullMarked;
