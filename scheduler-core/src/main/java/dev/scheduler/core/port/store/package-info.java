/**
 * What the rules need of a database: sorted rows whose latest stamp wins, and two compare-and-set
 * registers. Cassandra provides it in production and a fake in the simulation.
 */
@NullMarked
package dev.scheduler.core.port.store;

import org.jspecify.annotations.NullMarked;
