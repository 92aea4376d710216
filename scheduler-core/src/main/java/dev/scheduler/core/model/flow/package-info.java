/**
 * The values of flows: what a worker asks for, what partitions ask of each other, and what a wait
 * knows of its members.
 */
@NullMarked
package dev.scheduler.core.model.flow;

import org.jspecify.annotations.NullMarked;
