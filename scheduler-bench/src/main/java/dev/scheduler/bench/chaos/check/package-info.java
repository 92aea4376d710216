/**
 * Judges a history by the guarantees. A check reports only what the history proves, so anything
 * with an unknown outcome counts in the service's favour.
 */
@NullMarked
package dev.scheduler.bench.chaos.check;

import org.jspecify.annotations.NullMarked;
