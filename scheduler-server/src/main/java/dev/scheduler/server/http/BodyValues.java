package dev.scheduler.server.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of a request's body in the forms that people send, such as a quoted number. A
 * {@link Bytes} component gets any value's JSON text, as it was written.
 */
final class BodyValues {
  /** The key under which Jackson's context has the body's bytes. */
  static final Object SOURCE = new Object();

  private static final int DEEPEST_PATCH = 3;

  /**
   * Marks a component, or a whole record, in which blank text means the same as leaving the field
   * out.
   */
  @Retention(RetentionPolicy.RUNTIME)
  @interface BlankIsAbsent {}

  /** A string's content, or any other value's JSON text. */
  record AnyText(String text) {}

  /** A field that was there, even if it was null. Its value is not read. */
  record Ignored() {}

  /** A merge patch as maps within maps, with every other value but null as its text. */
  record Patch(Map<String, @Nullable Object> fields) {}

  private BodyValues() {}

  static SimpleModule module() {
    return new SimpleModule()
        .addDeserializer(String.class, new Value<>((in, context) -> text(in)))
        .addDeserializer(Long.class, new Value<>((in, context) -> number(in)))
        .addDeserializer(Boolean.class, new Value<>((in, context) -> flag(in)))
        .addDeserializer(Duration.class, new Value<>((in, context) -> duration(in)))
        .addDeserializer(Bytes.class, new Value<>(BodyValues::asWritten))
        .addDeserializer(AnyText.class, new Value<>(BodyValues::anyText))
        .addDeserializer(Ignored.class, new Skip())
        .addDeserializer(
            Patch.class, new Value<>((in, context) -> new Patch(tree(in, DEEPEST_PATCH))));
  }

  /** The name of the field whose value, or an item of whose array, the parser is at. */
  private static String field(JsonParser in) {
    JsonStreamContext place = in.getParsingContext();
    while (place.getCurrentName() == null && !place.inRoot()) {
      place = place.getParent();
    }
    return requireNonNullElse(place.getCurrentName(), "the body");
  }

  private static String text(JsonParser in) throws IOException {
    expect(
        in.hasToken(JsonToken.VALUE_STRING) || in.hasToken(JsonToken.VALUE_NUMBER_INT), in, "text");
    return in.getText();
  }

  private static Long number(JsonParser in) throws IOException {
    String text = in.currentToken().isScalarValue() ? in.getText().strip() : "";
    try {
      return Long.valueOf(text);
    } catch (NumberFormatException e) {
      throw Problem.badRequest(field(in) + " must be a whole number, not " + Names.quote(text));
    }
  }

  private static Boolean flag(JsonParser in) throws IOException {
    String text = in.getText();
    expect(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"), in, "true or false");
    return Boolean.valueOf(text);
  }

  private static Duration duration(JsonParser in) throws IOException {
    expect(in.currentToken().isScalarValue(), in, "a duration, such as \"5s\"");
    String text = in.getText();
    return Duration.ofMillis(Problem.checking(field(in), () -> Durations.parseMs(text)));
  }

  private static Bytes asWritten(JsonParser in, DeserializationContext context) throws IOException {
    return verbatim(in, (byte[]) context.getAttribute(SOURCE));
  }

  /** Passes the value that the parser is at, and gives its bytes. */
  static Bytes verbatim(JsonParser in, byte[] source) throws IOException {
    int start = (int) in.currentTokenLocation().getByteOffset();
    expect(start >= 0, in, "in UTF-8");
    in.skipChildren().finishToken();
    int end = (int) in.currentLocation().getByteOffset();
    return Bytes.wrap(Arrays.copyOfRange(source, start, end));
  }

  private static AnyText anyText(JsonParser in, DeserializationContext context) throws IOException {
    return new AnyText(
        in.hasToken(JsonToken.VALUE_STRING) ? in.getText() : asWritten(in, context).text());
  }

  private static Map<String, @Nullable Object> tree(JsonParser in, int depth) throws IOException {
    Map<String, @Nullable Object> tree = new LinkedHashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      Problem.expect(!tree.containsKey(name), Names.quote(name), "given only once");
      JsonToken token = in.nextToken();
      if (token == JsonToken.START_OBJECT && depth > 1) {
        tree.put(name, tree(in, depth - 1));
      } else if (token == JsonToken.START_ARRAY && Names.fold(name).equals("pools")) {
        List<String> pools = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          pools.add(text(in));
        }
        Problem.expect(
            pools.stream().noneMatch(pool -> pool.isBlank() || pool.contains(",")),
            "pools",
            "a list of names");
        tree.put(name, pools);
      } else {
        Problem.expect(
            token.isScalarValue(),
            Names.quote(name),
            depth > 1 ? "an object or a plain value" : "a plain value");
        tree.put(name, token == JsonToken.VALUE_NULL ? null : in.getText());
      }
    }
    return tree;
  }

  static void expect(boolean holds, JsonParser in, String what) {
    if (!holds) {
      throw Problem.badRequest(field(in) + " must be " + what);
    }
  }

  private interface Reader<T> {
    @Nullable T read(JsonParser in, DeserializationContext context) throws IOException;
  }

  private static final class Value<T> extends JsonDeserializer<T>
      implements ContextualDeserializer {
    private final Reader<T> reader;

    Value(Reader<T> reader) {
      this.reader = reader;
    }

    @Override
    public @Nullable T deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      return reader.read(in, context);
    }

    @Override
    public JsonDeserializer<T> createContextual(
        DeserializationContext unused, @Nullable BeanProperty field) {
      if (field == null
          || (field.getAnnotation(BlankIsAbsent.class) == null
              && field.getContextAnnotation(BlankIsAbsent.class) == null)) {
        return this;
      }
      return new Value<>(
          (in, context) ->
              in.hasToken(JsonToken.VALUE_STRING) && in.getText().isBlank()
                  ? null
                  : reader.read(in, context));
    }
  }

  private static final class Skip extends JsonDeserializer<Ignored> {
    @Override
    public Ignored deserialize(JsonParser in, DeserializationContext context) throws IOException {
      in.skipChildren();
      return new Ignored();
    }

    @Override
    public Ignored getNullValue(DeserializationContext context) {
      return new Ignored();
    }
  }
}
