/**
 * An instance watching itself: samples, probes and findings, and what it stores and exports of
 * them.
 */
@NullMarked
package dev.scheduler.server.oncall;

import org.jspecify.annotations.NullMarked;
