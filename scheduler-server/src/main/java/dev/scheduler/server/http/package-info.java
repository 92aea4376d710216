/** The HTTP API: a table of routes on Jetty, and the JSON of each request and reply. */
@NullMarked
package dev.scheduler.server.http;

import org.jspecify.annotations.NullMarked;
