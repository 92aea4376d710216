/** Changes the tenants' settings, keeps an instance up to date with them, and finishes erasures. */
@NullMarked
package dev.scheduler.server.tenant;

import org.jspecify.annotations.NullMarked;
