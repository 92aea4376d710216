package dev.scheduler.core.port.topic;

import dev.scheduler.core.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record and the headers that matter.
 *
 * @param timestampMs when it was first published; negative if Kafka does not say
 * @param madeId the id that the service made for a record that has none
 * @param origin present in a forward
 * @param sender present if it was admitted over HTTP: the name of the access token, or else empty
 */
public record TopicRecord(
    long offset,
    long timestampMs,
    @Nullable Bytes value,
    @Nullable String madeId,
    @Nullable String traceparent,
    @Nullable Origin origin,
    @Nullable String sender) {
  public TopicRecord(
      long offset,
      long timestampMs,
      @Nullable Bytes value,
      @Nullable String madeId,
      @Nullable String traceparent,
      @Nullable Origin origin) {
    this(offset, timestampMs, value, madeId, traceparent, origin, null);
  }
}
