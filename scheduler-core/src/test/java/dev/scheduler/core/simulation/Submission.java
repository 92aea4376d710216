package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.TaskKey;
import org.jspecify.annotations.Nullable;

/**
 * A valid record, as its producer meant it.
 *
 * @param key has an empty id if the record has none
 * @param payload unique to the record
 * @param runAtMs null if it names no time
 */
record Submission(
    TaskRecord.Op op,
    TaskKey key,
    Bytes payload,
    @Nullable Long runAtMs,
    @Nullable Long revision) {}
