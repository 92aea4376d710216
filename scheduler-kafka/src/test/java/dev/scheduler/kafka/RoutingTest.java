package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.port.topic.Routing;
import java.util.Random;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.junit.jupiter.api.Test;

class RoutingTest {
  private static final int[] CHARACTERS = "az09-/ éÿ東😀".codePoints().toArray();

  @Test
  void aKeysHomeIsWhereKafkasOwnProducerSendsIt() {
    Random random = new Random(1);
    for (int length = 0; length <= 256; length++) {
      int[] points = random.ints(length, 0, CHARACTERS.length).map(i -> CHARACTERS[i]).toArray();
      String key = new String(points, 0, length);
      for (int partitions : new int[] {1, 3, 32, 4096}) {
        assertThat(Routing.home(key, partitions))
            .as("'%s' among %d partitions", key, partitions)
            .isEqualTo(BuiltInPartitioner.partitionForKey(key.getBytes(UTF_8), partitions));
      }
    }
  }
}
