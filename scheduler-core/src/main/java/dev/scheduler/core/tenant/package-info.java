/**
 * What an instance knows of the tenants: their settings, their open tasks, and what it has refused
 * them.
 */
@NullMarked
package dev.scheduler.core.tenant;

import org.jspecify.annotations.NullMarked;
