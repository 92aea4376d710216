/** The store on Cassandra: the session, the schema and its migrations, and the queries. */
@NullMarked
package dev.scheduler.cassandra;

import org.jspecify.annotations.NullMarked;
