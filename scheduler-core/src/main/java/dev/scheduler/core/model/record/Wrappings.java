package dev.scheduler.core.model.record;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Recognises what producers' frameworks commonly wrap around a record, and says how to turn it off.
 * It looks only at values that the parser has refused.
 */
final class Wrappings {
  private static final int REGISTRY_HEADER_BYTES = 5;

  /** No wrapping has this many fields, so a hostile value cannot fill the memory with names. */
  private static final int MOST_FIELDS = 100;

  private static final String SCHEMA_REGISTRY =
      "the value starts with Schema Registry's five bytes (a zero and a schema id); send plain"
          + " JSON, with value.serializer=org.apache.kafka.common.serialization.StringSerializer,"
          + " or from Kafka Connect with value.converter=org.apache.kafka.connect.json.JsonConverter"
          + " and value.converter.schemas.enable=false";
  private static final String CONNECT =
      "the record is wrapped in Kafka Connect's envelope of schema and payload; set"
          + " value.converter.schemas.enable=false on the connector";
  private static final String CLOUD_EVENT =
      "the record is wrapped in a CloudEvent in structured mode; send the event in binary mode,"
          + " with the record as its data (cloudevents.serializer.encoding=BINARY in Java)";
  private static final String ENCODED_TWICE =
      "the value is a string that holds JSON, so the record was encoded twice; send that text with"
          + " value.serializer=org.apache.kafka.common.serialization.StringSerializer, or from Kafka"
          + " Connect with value.converter=org.apache.kafka.connect.storage.StringConverter";

  private Wrappings() {}

  /** The reason to give for a refused value, if it is wrapped in a known way. */
  static Optional<String> explain(byte[] value) {
    if (value.length > REGISTRY_HEADER_BYTES
        && value[0] == 0
        && !JsonText.startsUtf16(value[0], value[1])) {
      return Optional.of(SCHEMA_REGISTRY);
    }
    try (JsonParser parser = JsonText.decode(value).parser()) {
      if (parser.nextToken() == JsonToken.VALUE_STRING
          && parser.getText().strip().startsWith("{")) {
        return Optional.of(ENCODED_TWICE);
      }
      Set<String> fields = parser.hasToken(JsonToken.START_OBJECT) ? fieldsOf(parser) : Set.of();
      if (fields.equals(Set.of("schema", "payload"))) {
        return Optional.of(CONNECT);
      }
      return fields.contains("specversion") ? Optional.of(CLOUD_EVENT) : Optional.empty();
    } catch (IOException | InvalidRecordException notJson) {
      return Optional.empty();
    }
  }

  private static Set<String> fieldsOf(JsonParser parser) throws IOException {
    Set<String> fields = new HashSet<>();
    for (String name = parser.nextFieldName();
        name != null && fields.size() < MOST_FIELDS;
        name = parser.nextFieldName()) {
      fields.add(name);
      parser.nextToken();
      parser.skipChildren();
    }
    return fields;
  }
}
