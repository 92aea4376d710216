/**
 * Runs a real Kafka broker and a real Cassandra node as child JVMs on loopback, for {@code dev},
 * {@code infra} and the integration tests. Their settings are this package's resources.
 */
@NullMarked
package dev.scheduler.server.local;

import org.jspecify.annotations.NullMarked;
