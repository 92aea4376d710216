/** The folders and processes of a run: starting them, reading their CPU time, and ending them. */
@NullMarked
package dev.scheduler.bench.process;

import org.jspecify.annotations.NullMarked;
