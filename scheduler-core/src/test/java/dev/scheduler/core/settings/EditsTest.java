package dev.scheduler.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EditsTest {
  @Test
  void theStarGivesDefaultsFieldByField() {
    PoolSettings settings =
        PoolSettings.of(
            edits(
                Map.of(
                    "tenants",
                    Map.of(
                        "acme",
                        Map.of("weight", 3),
                        "*",
                        Map.of("weight", 2, "Max_Running", "5")))));

    assertThat(settings.tenant("acme")).isEqualTo(new Quota(3, 0, 5, null, false));
    assertThat(settings.tenant("other")).isEqualTo(new Quota(2, 0, 5, null, false));
  }

  @Test
  void nullRemovesAValueANameOrASection() {
    List<Edit> values =
        edits(
            Map.of(
                "lease",
                "1m",
                "types",
                Map.of("a", Map.of("paused", true), "a.b", Map.of("paused", true))));

    assertThat(paths(values, Collections.singletonMap("lease", null)))
        .containsExactly("types.a.b.paused", "types.a.paused");
    assertThat(paths(values, Map.of("types", Collections.singletonMap("a", null))))
        .containsExactly("lease", "types.a.b.paused");
    assertThat(paths(values, Collections.singletonMap("types", null))).containsExactly("lease");
  }

  @ParameterizedTest
  @CsvSource({
    "100/s,100/s",
    "600 / min,600/m",
    "10 per hour,10/h",
    "0.5/S,0.5/s",
    "5/10s,5/10s",
    "1000/day,1000/d"
  })
  void ratesAreReadAsPeopleWriteThem(String given, String usual) {
    assertThat(Rate.parse(given)).hasToString(usual);
  }

  @ParameterizedTest
  @CsvSource({
    "weight,0,tenants.acme.weight must be a whole number from 1",
    "rate,100,tenants.acme.rate must be above 0 and look like",
    "rate,0/s,above 0",
    "wieght,1,the nearest is weight",
    "paused,yes,true or false",
    "maxRunning,-1,from 0"
  })
  void aWrongValueIsRefusedByItsPath(String field, String value, String cause) {
    assertThatThrownBy(() -> edits(Map.of("tenants", Map.of("acme", Map.of(field, value)))))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void storedSettingsKeepTheLastChangesAndAreReadBackWhole() {
    StoredSettings stored = StoredSettings.NONE;
    for (int i = 1; i <= 30; i++) {
      stored = stored.after(new SettingsChange("p", i, "ops", edits(Map.of("lease", i + "s"))));
    }

    assertThat(stored.changes())
        .hasSize(StoredSettings.CHANGES_KEPT)
        .first()
        .extracting(SettingsChange::atMs)
        .isEqualTo(30L);
    assertThat(StoredSettings.read(new ByteReader(stored.write(new ByteWriter()).toBytes())))
        .isEqualTo(stored);
  }

  private static List<Edit> edits(Map<String, ?> patch) {
    return Edits.of(patch, List.of("shared"));
  }

  private static List<String> paths(List<Edit> values, Map<String, ?> patch) {
    return StoredSettings.merge(values, edits(patch)).stream().map(Edit::path).toList();
  }
}
