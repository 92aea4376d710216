package dev.scheduler.core.actor.routing;

import static dev.scheduler.core.actor.routing.FormatView.Reason.HOLD_FORMAT;
import static dev.scheduler.core.actor.routing.FormatView.Reason.OLDER_RELEASE;
import static dev.scheduler.core.actor.routing.FormatView.Reason.UNREACHABLE;
import static dev.scheduler.core.bytes.FormatGate.NEWEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.actor.routing.FormatView.Holdout;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.wire.Message;
import dev.scheduler.core.wire.Wire;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rule 23, as an instance with one other member judges it. */
class FormatViewTest {
  private static final String OTHER = "akka://service@other:2551";

  /** The presence of an instance named "old", with the six components of the first release. */
  private static final String FIRST_RELEASE = "010b000c04066f6c6404000100010101010600";

  private final Peers peers =
      new Peers(
          new Network() {
            @Override
            public String self() {
              return "here";
            }

            @Override
            public Set<String> members() {
              return Set.of(OTHER);
            }

            @Override
            public void send(String address, Message message) {}

            @Override
            public void listen(BiConsumer<String, Message> receiver) {}
          },
          new Routes(),
          changed -> {});

  @BeforeEach
  void announce() {
    peers.announce(presence("here", NEWEST), true);
  }

  @Test
  void theVersionMayRiseOnlyOnceEveryMemberHasAgreed() {
    assertThat(peers.format(1).heldBackBy()).containsExactly(new Holdout(OTHER, UNREACHABLE));
    assertThat(peers.format(1).mayRise()).isFalse();

    peers.hear(OTHER, presence("other", NEWEST));

    assertThat(peers.format(1).mayRise()).isTrue();
    assertThat(peers.format(NEWEST).mayRise()).isFalse();
  }

  @Test
  void aMemberThatSaysNothingOfFormatsReadsOnlyTheFirst() {
    peers.hear(
        OTHER, (Message.Presence) Wire.read(Bytes.wrap(HexFormat.of().parseHex(FIRST_RELEASE))));

    assertThat(peers.format(1).heldBackBy()).containsExactly(new Holdout("old", OLDER_RELEASE));
  }

  @Test
  void aHoldCountsOnAnyInstanceUntilTheVersionHasRisen() {
    peers.announce(presence("here", 1), true);
    peers.hear(OTHER, presence("other", 1));

    assertThat(peers.format(1).heldBackBy())
        .containsExactly(new Holdout("here", HOLD_FORMAT), new Holdout("other", HOLD_FORMAT));
    assertThat(peers.format(NEWEST).heldBackBy()).isEmpty();
  }

  @Test
  void aCallThatNeedsANewerVersionIsToldWhoHoldsItBack() {
    peers.hear(OTHER, presence("other", 1));

    assertThatThrownBy(() -> peers.format(1).require(2, "a flow"))
        .isInstanceOf(UnavailableException.class)
        .hasMessage(
            "a flow needs the upgrade to format version 2, which is held back by other (hold-format)");
    assertThatCode(() -> peers.format(2).require(2, "a flow")).doesNotThrowAnyException();
  }

  private static Message.Presence presence(String name, int limit) {
    return new Message.Presence(name, "", false, true, true, List.of(), NEWEST, limit, true, 0);
  }
}
