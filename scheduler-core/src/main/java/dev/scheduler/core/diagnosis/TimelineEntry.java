package dev.scheduler.core.diagnosis;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;

/**
 * Something that happened to the service.
 *
 * @param serial tells apart an instance's entries of one millisecond
 */
public record TimelineEntry(
    long atMs, String instance, long serial, String kind, String subject, String detail) {
  /** Its place in the timeline, which has the newest first. */
  public Bytes key() {
    return new ByteWriter().sortable(~atMs).sortable(~serial).text(instance).toBytes();
  }
}
