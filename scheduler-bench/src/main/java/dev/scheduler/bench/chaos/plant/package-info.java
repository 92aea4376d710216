/**
 * Faults that are patched into the instances of one run, to show that the checks can fail. The
 * product has no switch for them.
 */
@NullMarked
package dev.scheduler.bench.chaos.plant;

import org.jspecify.annotations.NullMarked;
