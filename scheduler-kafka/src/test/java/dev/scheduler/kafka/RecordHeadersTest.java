package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.TopicRecord;
import java.util.HexFormat;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class RecordHeadersTest {
  @Test
  void aForwardKeepsItsReleasedHeaders() {
    TopicRecord forward =
        new TopicRecord(4, 1_000, Bytes.utf8("{}"), "made", null, new Origin("topic", 3, 70, 65));
    ConsumerRecord<byte[], byte[]> onTopic =
        new ConsumerRecord<>("t", 0, 4, null, "{}".getBytes(UTF_8));

    RecordHeaders.write(forward, onTopic.headers());

    assertThat(onTopic.headers())
        .map(header -> header.key() + " " + HexFormat.of().formatHex(header.value()))
        .containsExactly("scheduler-id 6d616465", "scheduler-origin 010a746f706963068c018201d00f");
    assertThat(RecordHeaders.read(onTopic)).isEqualTo(forward);
  }

  @Test
  void anOriginOfFormat2ComesBackAsItWas() {
    Origin origin = new Origin("topic", 3, 9, 8, 2, 7, 64);
    ConsumerRecord<byte[], byte[]> read = new ConsumerRecord<>("tasks", 0, 0, null, null);
    RecordHeaders.write(new TopicRecord(0, 5, null, null, null, origin), read.headers());

    assertThat(RecordHeaders.read(read).origin()).isEqualTo(origin);
  }
}
