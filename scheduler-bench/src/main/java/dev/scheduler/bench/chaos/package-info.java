/**
 * Runs real processes under load and faults, and checks what the workers saw. bin/chaos starts it.
 */
@NullMarked
package dev.scheduler.bench.chaos;

import org.jspecify.annotations.NullMarked;
