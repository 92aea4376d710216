package dev.scheduler.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BrokenLinksTest {
  @Test
  void ofOnePairOnlyTheYoungerGoes() {
    assertThat(going("ab")).containsExactly("b");
    assertThat(going("ab", "ba")).containsExactly("b");
  }

  @Test
  void aMemberThatHasLostSeveralGoesAloneEvenIfItIsTheOldest() {
    assertThat(going("ab", "ac", "da")).containsExactly("a");
  }

  @Test
  void everyBrokenLinkLosesOneEnd() {
    assertThat(going("ab", "cd")).containsExactlyInAnyOrder("b", "d");
    assertThat(going("ab", "bc", "ca")).containsExactlyInAnyOrder("b", "c");
  }

  @Test
  void nobodyGoesForALinkToAFormerMember() {
    assertThat(going("ez")).isEmpty();
    assertThat(going()).isEmpty();
  }

  /** The members are a to e, oldest first, and each link is two letters. */
  private static Set<String> going(String... links) {
    return BrokenLinks.whoMustGo(
        List.of("a", "b", "c", "d", "e"),
        Stream.of(links).map(link -> Set.of(link.substring(0, 1), link.substring(1))).toList());
  }
}
