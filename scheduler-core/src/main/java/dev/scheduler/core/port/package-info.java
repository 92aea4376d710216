/**
 * What the rules need of the world outside: a store and a topic. Cassandra and Kafka provide them
 * in production, and fakes do in the simulation.
 */
@NullMarked
package dev.scheduler.core.port;

import org.jspecify.annotations.NullMarked;
