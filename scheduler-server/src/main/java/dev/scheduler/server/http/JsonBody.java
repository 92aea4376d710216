package dev.scheduler.server.http;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Words;
import dev.scheduler.core.model.record.Limits;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads a request's body into a record, whose components are the known fields. One that is absent
 * or null is null there. {@link BodyFields} matches the names, and {@link BodyValues} reads the
 * values. Whatever is wrong gets a 400 that names the field.
 */
final class JsonBody {
  /** The limits are wide, since a worker's result must not be refused for its shape. */
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(100_000)
                          .maxNumberLength(Limits.REQUEST_BYTES)
                          .maxNameLength(Limits.REQUEST_BYTES)
                          .build())
                  .build())
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .addModule(BodyValues.module().setDeserializerModifier(new BodyFields.Modifier()))
          .build();

  private JsonBody() {}

  static <T> T read(byte[] body, Class<T> type) {
    try (JsonParser parser = MAPPER.createParser(body)) {
      Problem.expect(parser.nextToken() == JsonToken.START_OBJECT, "the body", "a JSON object");
      T value = MAPPER.readerFor(type).withAttribute(BodyValues.SOURCE, body).readValue(parser);
      Problem.expect(
          parser.nextToken() == null, "the body", "one JSON object, but more follows it");
      return value;

    } catch (JsonProcessingException e) {
      throw e.getCause() instanceof Problem problem
          ? problem
          : Problem.badRequest("the body is not valid JSON: " + e.getOriginalMessage());
    } catch (IOException e) {
      throw Problem.badRequest("the body is not valid JSON: " + e.getMessage());
    }
  }

  /**
   * The fields of an object that is valid JSON, each as it was written. Of two with one name, the
   * first counts.
   */
  static Map<String, Bytes> values(byte[] object, String what, int most) {
    Map<String, Bytes> values = new LinkedHashMap<>();
    try (JsonParser parser = MAPPER.createParser(object)) {
      Problem.expect(parser.nextToken() == JsonToken.START_OBJECT, what, "a JSON object");
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        values.putIfAbsent(name, BodyValues.verbatim(parser, object));
        Problem.expect(values.size() <= most, what, "at most " + Words.count(most, "name"));
      }
    } catch (IOException e) {
      throw Problem.badRequest(what + " is not valid JSON: " + e.getMessage());
    }
    return values;
  }
}
