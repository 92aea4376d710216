/**
 * What a chaos run has done and seen: records, runs, cancels, stored state and faults. All times
 * are microseconds of the machine's true clock, except those that the service stored.
 */
@NullMarked
package dev.scheduler.bench.chaos.history;

import org.jspecify.annotations.NullMarked;
