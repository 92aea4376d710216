package dev.scheduler.core.bytes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ByteReaderTest {
  @Test
  void aStoredValueOfALaterReleaseIsNotTakenForDamage() {
    assertThatThrownBy(() -> new ByteReader(Bytes.wrap(new byte[] {2})).storedVersion(1))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("newer release");
    assertThatThrownBy(() -> new ByteReader(Bytes.utf8("noise")).storedVersion(1))
        .isInstanceOf(MalformedException.class);
  }
}
