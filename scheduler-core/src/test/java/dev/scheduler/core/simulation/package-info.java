/**
 * Runs the real rules on one thread, among a fake store, topic, network and workers that fail as a
 * seed decides. {@code History} works out which steps became durable, and {@code Model} judges
 * those steps and every answer against the guarantees. {@code RecordOrder}, {@code KeyOrder},
 * {@code Limits}, {@code Format}, {@code BulkActions}, {@code Reports} and {@code Leftovers} each
 * judge one matter.
 */
@NullMarked
package dev.scheduler.core.simulation;

import org.jspecify.annotations.NullMarked;
