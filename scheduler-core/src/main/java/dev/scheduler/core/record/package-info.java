/** The task record as people write it: the one parser for Kafka, HTTP and files. */
@NullMarked
package dev.scheduler.core.record;

import org.jspecify.annotations.NullMarked;
