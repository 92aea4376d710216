/**
 * Which workers there are and how the pools are set, as a fold of the events that the SlaveRegistry
 * stores.
 */
@NullMarked
package dev.scheduler.core.pool.roster;

import org.jspecify.annotations.NullMarked;
