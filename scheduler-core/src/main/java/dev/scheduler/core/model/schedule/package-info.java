/** Recurring schedules: what a user asks for, which runs follow from it, and the stored form. */
@NullMarked
package dev.scheduler.core.model.schedule;

import org.jspecify.annotations.NullMarked;
