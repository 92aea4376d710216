package dev.scheduler.core.model.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
  @Test
  void aNameHasUpTo128OfTheAllowedCharacters() {
    String longest = "Az9._-:@".repeat(16);
    assertThat(Names.checkName("pool", longest)).isEqualTo(longest);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName("pool", longest + "a"))
        .withMessageContaining("128 characters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".hidden", "a/b", "*", "münchen", "a "})
  void anyOtherNameIsRefused(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName("worker", name))
        .withMessageStartingWith("worker: ");
  }

  @Test
  void aTextIsMeasuredInCharactersAndNotInUtf16Units() {
    String longest = "🚀".repeat(256);
    assertThat(Names.checkText("id", longest)).isEqualTo(longest);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkText("id", longest + "a"))
        .withMessageContaining("256 characters");
  }

  @Test
  void quotedTextIsShortAndShowsWhatIsHidden() {
    assertThat(Names.quote("é\"\\\n\033\u202e")).isEqualTo("\"é\\\"\\\\\\n\\u001b\\u202e\"");
    assertThat(Names.quote("🚀".repeat(65))).isEqualTo('"' + "🚀".repeat(64) + "...\"");
  }

  @Test
  void theNearestNameSurvivesTyposAndExtraWords() {
    List<String> known = List.of("rate", "paused", "maxRunning");
    assertThat(Names.nearest("PUASED", known)).isEqualTo("paused");
    assertThat(Names.nearest("ded", List.of("succeeded", "dead"))).isEqualTo("dead");
    assertThat(Names.nearest("rate_per_running_minute", known)).isEqualTo("rate");
  }
}
