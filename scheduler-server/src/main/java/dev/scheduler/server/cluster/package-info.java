/**
 * Akka Cluster: finding and joining the other instances, carrying messages to them, resolving
 * splits, and the SlaveRegistry.
 */
@NullMarked
package dev.scheduler.server.cluster;

import org.jspecify.annotations.NullMarked;
