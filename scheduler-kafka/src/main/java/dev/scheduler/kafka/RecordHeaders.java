package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.TraceParents;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.TopicRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** The headers that the service reads and writes. A malformed one counts as absent. */
final class RecordHeaders {
  private static final String TRACEPARENT = "traceparent";
  private static final String MADE_ID = "scheduler-id";
  private static final String ORIGIN = "scheduler-origin";
  private static final String SENDER = "scheduler-sender";
  private static final int LONGEST_SENDER = 128;
  private static final int ORIGIN_VERSION = 1;

  private record Forward(Origin origin, long timestampMs) {}

  private RecordHeaders() {}

  static void write(TopicRecord record, Headers headers) {
    if (record.traceparent() != null) {
      headers.add(TRACEPARENT, record.traceparent().getBytes(UTF_8));
    }
    if (record.madeId() != null) {
      headers.add(MADE_ID, record.madeId().getBytes(UTF_8));
    }
    if (record.sender() != null) {
      headers.add(SENDER, record.sender().getBytes(UTF_8));
    }
    Origin origin = record.origin();
    if (origin != null) {
      // The first timestamp travels here, so that the forward's own retention starts afresh.
      ByteWriter out =
          new ByteWriter().tag(ORIGIN_VERSION).text(origin.topicId()).number(origin.partition());
      out.number(origin.offset()).number(origin.previousOffset()).number(record.timestampMs());
      // Format 2 adds these at the end, where a reader of format 1 does not look.
      if (origin.generation() > 0 || origin.acknowledgedOffset() >= 0 || origin.count() > 0) {
        out.number(origin.generation()).number(origin.acknowledgedOffset()).number(origin.count());
      }
      headers.add(ORIGIN, out.toBytes().array());
    }
  }

  static TopicRecord read(ConsumerRecord<byte[], byte[]> record) {
    Headers headers = record.headers();
    Forward forward = forward(headers.lastHeader(ORIGIN));
    return new TopicRecord(
        record.offset(),
        forward == null ? record.timestamp() : forward.timestampMs(),
        record.value() == null ? null : Bytes.wrap(record.value()),
        madeId(text(headers.lastHeader(MADE_ID))),
        TraceParents.validOrNull(text(headers.lastHeader(TRACEPARENT))),
        forward == null ? null : forward.origin(),
        sender(text(headers.lastHeader(SENDER))));
  }

  private static @Nullable Forward forward(@Nullable Header header) {
    if (header == null || header.value() == null) {
      return null;
    }
    try {
      ByteReader in = new ByteReader(Bytes.wrap(header.value())).version(ORIGIN_VERSION);
      Origin origin = new Origin(in.text(), in.smallNumber(), in.number(), in.number());
      long timestampMs = in.number();
      if (in.hasMore()) {
        origin =
            new Origin(
                origin.topicId(),
                origin.partition(),
                origin.offset(),
                origin.previousOffset(),
                in.number(),
                in.number(),
                in.smallNumber());
      }
      return new Forward(origin, timestampMs);
    } catch (MalformedException e) {
      return null;
    }
  }

  private static @Nullable String sender(@Nullable String text) {
    return text != null && text.length() > LONGEST_SENDER ? "" : text;
  }

  private static @Nullable String madeId(@Nullable String text) {
    try {
      return text == null || text.isEmpty() ? null : Names.checkText("id", text);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private static @Nullable String text(@Nullable Header header) {
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
