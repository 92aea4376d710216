/** The peers and their PostgreSQL. Their handlers run in the peer's own process. */
@NullMarked
package dev.scheduler.bench.peer;

import org.jspecify.annotations.NullMarked;
