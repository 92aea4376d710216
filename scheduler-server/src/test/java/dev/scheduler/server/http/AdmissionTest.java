package dev.scheduler.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  @Test
  void repliesThatAreLeftUnreadRefuseLaterCalls() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 9, 100, Duration.ZERO));
    admission.writing(101);
    assertThat(admission.ticket().begin()).hasMessageContaining("unread replies");
    admission.writing(-101);
    assertThat(admission.ticket().begin()).isNull();
  }

  @Test
  void bodiesShareTheirRoomAndGiveItBack() {
    Admission admission =
        new Admission(false, new HttpSettings.Capacity(9, 9, 9, 100, Duration.ZERO));
    try (Admission.Ticket first = admission.ticket();
        Admission.Ticket second = admission.ticket()) {
      first.hold(60);
      assertThatThrownBy(() -> second.hold(41)).hasMessageContaining("as many bodies");
    }
    assertThatCode(() -> admission.ticket().hold(100)).doesNotThrowAnyException();
  }
}
