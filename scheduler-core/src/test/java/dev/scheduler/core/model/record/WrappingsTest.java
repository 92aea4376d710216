package dev.scheduler.core.model.record;

import static dev.scheduler.core.model.record.Records.json;
import static dev.scheduler.core.model.record.Records.refusal;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrappingsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, '{', 0xC8})
  void schemaRegistrysBytesAreNamedWhateverTheId(int id) {
    byte[] value = json("\0\0\0\0\0{'type':'mail'}");
    value[4] = (byte) id;
    assertThat(refusal(value)).hasMessageContainingAll("Schema Registry", "value.serializer=");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'schema':{'type':'struct'},'payload':{'type':'mail'}} | Kafka Connect | schemas.enable=false
          {'payload':{'type':'mail'},'schema':null} | Kafka Connect | schemas.enable=false
          {'specversion':'1.0','type':'t','data':{'type':'mail'}} | CloudEvent | encoding=BINARY
          {'id':'1','source':'/s','data':{},'specversion':'1.0'} | CloudEvent | encoding=BINARY
          '{\\'type\\':\\'mail\\'}' | encoded twice | StringSerializer
          """)
  void aWrappingIsNamedWithTheSettingThatRemovesIt(String value, String name, String setting) {
    assertThat(refusal(json(value))).hasMessageContainingAll(name, setting);
  }

  @Test
  void whatOnlyResemblesAWrappingKeepsItsOwnReason() throws InvalidRecordException {
    assertThat(refusal("{\"type\":\"mail\"}".getBytes(UTF_16BE))).hasMessageContaining("UTF-16");
    assertThat(refusal(json("{'type':'mail','schema':1,'payload':{'specversion':'1.0'}}")))
        .hasMessageStartingWith("unknown field \"schema\"");
    assertThat(Records.parse("{'type':'mail','payload':{'specversion':'1.0'}}").type())
        .isEqualTo("mail");
  }
}
