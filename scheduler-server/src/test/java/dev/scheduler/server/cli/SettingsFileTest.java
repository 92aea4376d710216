package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String CLEAN =
      "{\"tenants\":{\"no\":{\"paused\":true}},\"schedules\":[{\"id\":\"007\",\"task\":{\"payload\":[1.50,12345678901234567890123,\"09:00\",\"a  é\",null]}}]}";

  @TempDir Path folder;

  private List<JsonObject> read(String name, byte[] content) throws IOException {
    return SettingsFile.read(Files.write(folder.resolve(name), content).toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void yamlAndJsonAsPeopleSaveThemGiveTheSame(String encoding) throws IOException {
    String yaml =
        """
      # Settings
      tenants:
        no:
          <<: &usual {paused: True}
      schedules:
        - id: 007
          task: {payload: [1.50, 12345678901234567890123, 09:00, a  é, ~]}
      """;
    String json = CLEAN.replace(",\"", ",\n\t\"").replace("{", "{ ");
    for (String text : List.of(yaml, json)) {
      assertThat(read("settings", ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(encoding)))
          .singleElement()
          .extracting(JsonObject::json)
          .isEqualTo(CLEAN);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    a.yaml | '# nothing'             | is empty
    a.yaml | '{pools: {}, pools: {}}' | given twice
    a.yaml | '&loop {a: *loop}'       | too large
    a.yaml | '[1]'                    | must hold an object
    a.json | '{"a":1,"a":2}'          | Duplicate
    a.json | '{"pools":{'             | line 1
    """)
  void aMistakeIsNamed(String name, String content, String cause) {
    assertThatThrownBy(() -> read(name, content.getBytes(UTF_8)))
        .isInstanceOf(CommandFailure.class)
        .hasMessageContaining(name)
        .hasMessageContaining(cause);
  }
}
