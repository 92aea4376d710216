package dev.scheduler.core.pool.roster;

import java.util.Set;

/**
 * All that a pool knows of its workers.
 *
 * @param complete whether the pool has run for a lease, so that a worker it does not name is lost
 * @param unused whether the pool has neither tasks nor workers
 */
public record RollCall(
    String pool,
    long epoch,
    Set<String> present,
    Set<String> left,
    boolean complete,
    long settingsVersion,
    boolean unused) {}
