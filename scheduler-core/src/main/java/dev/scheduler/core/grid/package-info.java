/**
 * Who runs what in a pool: its tenants, its workers, the limits on both, and the policies that
 * match them.
 */
@NullMarked
package dev.scheduler.core.grid;

import org.jspecify.annotations.NullMarked;
