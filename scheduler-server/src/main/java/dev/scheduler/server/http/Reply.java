package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.bytes.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import org.eclipse.jetty.http.HttpStatus;

/** A whole response. */
public record Reply(int status, String contentType, Bytes body) {
  private static final JsonFactory JSON = new JsonFactory();

  /** Writes the fields of a JSON object. */
  interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  /** Writes the fields of an item's object. */
  interface Item<T> {
    void write(T item) throws IOException;
  }

  static <T> void writeObjects(
      JsonGenerator json, String field, Collection<T> items, Item<T> fields) throws IOException {
    json.writeArrayFieldStart(field);
    for (T item : items) {
      json.writeStartObject();
      fields.write(item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  static Reply json(int status, Fields fields) {
    return new Reply(status, "application/json", object(fields));
  }

  static Reply problem(int status, String detail, Fields more) {
    return new Reply(
        status,
        "application/problem+json",
        object(
            json -> {
              json.writeStringField("title", HttpStatus.getMessage(status));
              json.writeNumberField("status", status);
              json.writeStringField("detail", detail);
              more.write(json);
            }));
  }

  static Reply problem(int status, String detail) {
    return problem(status, detail, json -> {});
  }

  /** Writes a field whose value is JSON text already, byte for byte. */
  static void writeRaw(JsonGenerator json, String field, Bytes value) throws IOException {
    json.writeFieldName(field);
    json.writeRawValue("");
    json.flush();
    ((ByteArrayOutputStream) json.getOutputTarget()).writeBytes(value.array());
  }

  private static Bytes object(Fields fields) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(1024);
    try (JsonGenerator json = JSON.createGenerator(out)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
      json.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Bytes.wrap(out.toByteArray());
  }
}
