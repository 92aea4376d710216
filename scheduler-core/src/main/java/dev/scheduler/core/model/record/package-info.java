/** The task record as people write it: the one parser for Kafka, HTTP and files. */
@NullMarked
package dev.scheduler.core.model.record;

import org.jspecify.annotations.NullMarked;
