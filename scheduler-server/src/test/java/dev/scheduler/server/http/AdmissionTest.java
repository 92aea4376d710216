package dev.scheduler.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Role;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private static final Caller ALONE = new Caller("", Role.ADMIN, Caller.ALL, Caller.ALL);

  @Test
  void repliesThatAreLeftUnreadRefuseLaterCalls() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 9, 100, Duration.ZERO));
    admission.writing(ALONE, 101);
    assertThat(admission.ticket(ALONE).begin()).hasMessageContaining("unread replies");
    admission.writing(ALONE, -101);
    assertThat(admission.ticket(ALONE).begin()).isNull();
  }

  @Test
  void bodiesShareTheirRoomAndGiveItBack() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 9, 100, Duration.ZERO));
    try (Admission.Ticket first = admission.ticket(ALONE);
        Admission.Ticket second = admission.ticket(ALONE)) {
      first.hold(60);
      assertThatThrownBy(() -> second.hold(41)).hasMessageContaining("as many bodies");
    }
    assertThatCode(() -> admission.ticket(ALONE).hold(100)).doesNotThrowAnyException();
  }

  @Test
  void aTokenThatFillsTheRoomLeavesTheOthersTheirPartOfTheReserve() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 8, 100, Duration.ZERO));
    Caller flood = token("flood", Integer.MAX_VALUE);
    Caller other = token("other", Integer.MAX_VALUE);
    assertThat(admitted(admission, flood)).isEqualTo(8);
    assertThat(admitted(admission, other)).isEqualTo(2);

    admission.ticket(flood).hold(100);
    admission.writing(flood, 101);
    assertThatCode(() -> admission.ticket(other).hold(25)).doesNotThrowAnyException();
    assertThatThrownBy(() -> admission.ticket(other).hold(1))
        .hasMessageContaining("as many bodies");
    assertThat(admission.unread(other)).isNull();
    assertThat(admission.unread(flood)).isNotNull();
  }

  @Test
  void aTokenStopsAtItsOwnLimit() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 8, 100, Duration.ZERO));
    assertThat(admitted(admission, token("small", 3))).isEqualTo(3);
    assertThat(admission.ticket(token("small", 3)).begin()).hasMessageContaining("token small");
  }

  private static Caller token(String name, int maxCalls) {
    return new Caller(name, Role.ADMIN, Caller.ALL, Caller.ALL, maxCalls, 2);
  }

  /** Opens calls until one is refused, and leaves the others open. */
  private static int admitted(Admission admission, Caller caller) {
    for (int count = 0; ; count++) {
      Admission.Ticket ticket = admission.ticket(caller);
      if (ticket.begin() != null) {
        ticket.close();
        return count;
      }
    }
  }
}
