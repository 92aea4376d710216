package dev.scheduler.server.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValueType;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.server.instance.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps the pages' tables in step with the code. */
class ReferenceTest {
  private final Page configuration = Page.read("docs/configuration.md");

  @Test
  void everySettingHasARowWithItsDefault() {
    ConfigObject defaults =
        ConfigFactory.parseResources(Settings.class, "defaults.conf").getObject("scheduler");
    assertThat(defaults).isNotEmpty();
    defaults.forEach(
        (key, value) -> {
          boolean inWords =
              value.valueType() == ConfigValueType.NULL
                  || value.valueType() == ConfigValueType.LIST
                  || value.valueType() == ConfigValueType.OBJECT;
          assertThat(configuration.text())
              .contains("\n| `" + key + "` | " + (inWords ? "" : "`" + value.unwrapped() + "` |"));
        });
  }

  @Test
  void theSampleFileLoads(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("scheduler.conf");
    Files.writeString(file, configuration.examples("hocon").get(0).code());

    Settings settings = Settings.load(Map.of(), Map.of(), file);

    assertThat(settings.kafka().topic()).isEqualTo("billing-tasks");
    assertThat(settings.kafka().client()).containsEntry("security.protocol", "SSL");
    assertThat(settings.cassandra().contactPoints()).hasSize(2);
    assertThat(settings.keepFinishedMs()).isEqualTo(Duration.ofDays(2).toMillis());
  }

  @Test
  void everyHistoryEventIsExplained() {
    String concepts = Page.read("docs/concepts.md").text();
    String history = concepts.substring(concepts.indexOf("## History"));
    for (Event event : Event.values()) {
      assertThat(history).contains("`" + event.label() + "`");
    }
  }
}
