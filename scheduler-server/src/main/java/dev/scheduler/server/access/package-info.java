/** Who may do what: tokens, roles, the guard against other sites' pages, and TLS. */
@NullMarked
package dev.scheduler.server.access;

import org.jspecify.annotations.NullMarked;
