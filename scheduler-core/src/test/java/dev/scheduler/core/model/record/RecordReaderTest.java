package dev.scheduler.core.model.record;

import static dev.scheduler.core.model.record.Records.json;
import static dev.scheduler.core.model.record.Records.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.scheduler.core.model.record.RecordReader.Entry;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordReaderTest {
  private static final String RECORD = "{'type':'mail'}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RR",
        "R\nR\n",
        "[R,R]",
        "\uFEFF[\r\n R,\r\n\r\n R\r\n]\r\n",
        "\uFEFFR\n\uFEFFR",
        "[R][][R]"
      })
  void everyLayoutGivesTheSameRecords(String layout) throws Exception {
    assertThat(read(json(layout.replace("R", RECORD)), 1))
        .extracting(entry -> entry.json().array())
        .containsExactly(json(RECORD), json(RECORD));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\r\n", "\uFEFF", "[ ]"})
  void anEmptyInputHasNoRecords(String body) throws Exception {
    assertThat(read(json(body), 100)).isEmpty();
  }

  @Test
  void anEntryKnowsItsPositionAndLine() throws Exception {
    assertThat(read(json("\r\n{\r\n'type':'a'\r\n}\r\n\r\n" + RECORD + RECORD), 100))
        .extracting(Entry::position, Entry::line)
        .containsExactly(tuple(1L, 2L), tuple(2L, 6L), tuple(3L, 6L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      R~~R~{}             | record 3 (line 4): type: is required
      [R,~7]              | record 2 (line 2): expected a JSON object
      [R,]                | record 2 (line 1): the array ends after a comma
      [[R]]               | record 1 (line 1): expected a JSON object
      R,~R                | record 2 (line 1): expected a JSON object
      [R~R]               | record 2 (line 2): expected a comma
      [R                  | record 2 (line 1): expected a comma or the array's closing bracket, but found the end
      R~{'type':'a        | record 2 (line 2): type: not valid JSON: the record ends
      {'type':'a}~R       | record 1 (line 1): type: not valid JSON
      """)
  void aRefusalStartsWithItsPlace(String layout, String start) {
    byte[] body = json(layout.replace("R", RECORD).replace('~', '\n'));
    assertThatThrownBy(() -> read(body, 100)).hasMessageStartingWith(start);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void utf16IsNamedWithOrWithoutAByteOrderMark(String charset) {
    for (String text : new String[] {"{}", "[{}]", "\uFEFF{}", "\uFEFF\r\n[]"}) {
      assertThatThrownBy(() -> read(text.getBytes(Charset.forName(charset)), 1))
          .hasMessageContaining("UTF-16");
    }
  }

  @Test
  void recordsAtTheLimitsAreRead() throws Exception {
    String largest = new String(Records.ofSize(Limits.RECORD_BYTES), UTF_8);
    assertThat(read(json("[" + RECORD + "," + largest + "," + largest + "]"), 5_000)).hasSize(3);
    assertThat(read(Records.ofDepth(Limits.NESTING), 100)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_000_001, 5_000_000})
  void anOversizedRecordIsRefusedWithoutBeingReadToItsEnd(int size) throws Exception {
    ByteArrayInputStream in = new ByteArrayInputStream(Records.ofSize(size));
    try (RecordReader reader = new RecordReader(in)) {
      InvalidRecordException refusal = assertThrows(InvalidRecordException.class, reader::next);
      assertThat(refusal.tooLarge()).isTrue();
      assertThat(refusal).hasMessageStartingWith("record 1 (line 1): the record is too large");
      assertThatThrownBy(reader::next).isSameAs(refusal);
      assertThat(size - in.available()).isLessThan(1_100_000);
    }
  }

  @Test
  void aMissingBraceInALargeFileIsNotMistakenForALargeRecord() {
    byte[] body = json("{'type':'mail'\n" + (RECORD + "\n").repeat(100_000));
    InvalidRecordException refusal =
        assertThrows(InvalidRecordException.class, () -> read(body, 5_000));
    assertThat(refusal.tooLarge()).isFalse();
    assertThat(refusal).hasMessageStartingWith("record 1 (line 1): not valid JSON at line 2");
  }

  @Test
  void aVeryDeepRecordIsRefusedForItsDepth() {
    assertThatThrownBy(() -> read(Records.ofDepth(600_000), 5_000))
        .hasMessageContaining("nested too deep");
  }
}
