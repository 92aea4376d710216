package dev.scheduler.core.model.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import org.junit.jupiter.api.Test;

class TraceParentsTest {
  private static final String TRACE = "1a".repeat(16);
  private static final String PARENT = "2b".repeat(8);
  private static final String VALID = "00-" + TRACE + "-" + PARENT + "-01";

  @Test
  void aValidValueIsKept() {
    assertThat(TraceParents.validOrNull(" " + VALID)).isEqualTo(VALID);
  }

  @Test
  void aLaterVersionIsCutDownToTheKnownOne() {
    assertThat(TraceParents.validOrNull("07-" + TRACE + "-" + PARENT + "-0b-more"))
        .isEqualTo(VALID);
  }

  @Test
  void aMalformedValueIsDropped() {
    String[] malformed = {
      null,
      "",
      VALID + "-more",
      VALID.toUpperCase(Locale.ROOT),
      "ff" + VALID.substring(2),
      VALID.replace(TRACE, "0".repeat(32)),
      VALID.replace(PARENT, "0".repeat(16))
    };
    assertThat(malformed).allSatisfy(value -> assertThat(TraceParents.validOrNull(value)).isNull());
  }
}
