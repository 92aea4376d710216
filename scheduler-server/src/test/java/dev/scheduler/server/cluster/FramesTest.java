package dev.scheduler.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FramesTest {
  private final Frames frames = new Frames();

  @ParameterizedTest
  @ValueSource(ints = {1, Frames.PART_BYTES, Frames.PART_BYTES + 1, 1_000_000})
  void twoSendersMessagesArriveWholeThoughTheirFramesAreMixed(int length) {
    List<byte[]> one = Frames.cut("one", 1, message(length));
    List<byte[]> other = Frames.cut("other", 1, message(length));
    List<Frames.Joined> joined = new ArrayList<>();

    for (int i = 0; i < one.size(); i++) {
      frames.join(one.get(i)).ifPresent(joined::add);
      frames.join(other.get(i)).ifPresent(joined::add);
    }

    assertThat(joined)
        .containsExactly(
            new Frames.Joined("one", message(length)), new Frames.Joined("other", message(length)));
  }

  @Test
  void theStartOfOneMessageIsNeverJoinedToTheEndOfAnother() {
    Bytes message = message(Frames.PART_BYTES + 1);

    assertThat(frames.join(Frames.cut("one", 1, message).get(0))).isEmpty();
    assertThat(frames.join(Frames.cut("one", 2, message).get(1))).isEmpty();
    assertThat(frames.join(Frames.cut("one", 3, message(5)).get(0))).isPresent();
  }

  @Test
  void aFrameKeepsItsReleasedBytes() {
    byte[] released = HexFormat.of().parseHex("01066f6e650e0001046869");

    assertThat(Frames.cut("one", 7, Bytes.utf8("hi"))).containsExactly(released);
    assertThat(frames.join(released)).hasValue(new Frames.Joined("one", Bytes.utf8("hi")));
  }

  private static Bytes message(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return Bytes.wrap(bytes);
  }
}
