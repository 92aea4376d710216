/**
 * The values that users write and read (records, tasks and schedules) and the rules about a single
 * one of them.
 */
@NullMarked
package dev.scheduler.core.model;

import org.jspecify.annotations.NullMarked;
