/** How the timeline, the failures and the baselines are laid out in the store. */
@NullMarked
package dev.scheduler.core.diagnosis.tables;

import org.jspecify.annotations.NullMarked;
