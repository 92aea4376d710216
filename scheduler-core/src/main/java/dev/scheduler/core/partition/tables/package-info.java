/** How tasks, their index entries, finished pages and rejections are laid out in the store. */
@NullMarked
package dev.scheduler.core.partition.tables;

import org.jspecify.annotations.NullMarked;
