package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Comparator;
import java.util.List;

/**
 * Fills a record's components from an object's fields, however the caller spelled their names. An
 * unknown field is refused with the nearest known one.
 */
@SuppressWarnings("serial") // Jackson's readers are Serializable, but ours are never serialized.
final class BodyFields extends DelegatingDeserializer {
  /** Marks a record in which a field that is given twice is refused. In others the last counts. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface OnlyOnce {}

  static final class Modifier extends BeanDeserializerModifier {
    @Override
    public JsonDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription type, JsonDeserializer<?> reader) {
      return reader instanceof BeanDeserializer ? new BodyFields(reader) : reader;
    }
  }

  private final List<String> known;
  private final boolean onlyOnce;

  private BodyFields(JsonDeserializer<?> reader) {
    super(reader);
    BeanDeserializer record = (BeanDeserializer) reader;
    known =
        record.getKnownPropertyNames().stream()
            .map(String::valueOf)
            .sorted(Comparator.comparing(name -> record.findProperty(name).getCreatorIndex()))
            .toList();
    onlyOnce = reader.handledType().isAnnotationPresent(OnlyOnce.class);
  }

  @Override
  protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> reader) {
    return new BodyFields(reader);
  }

  @Override
  public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
    BodyValues.expect(in.hasToken(JsonToken.START_OBJECT), in, "a JSON object");
    BeanDeserializer record = (BeanDeserializer) getDelegatee();
    Object[] values = new Object[known.size()];
    boolean[] seen = new boolean[known.size()];
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      SettableBeanProperty component = record.findProperty(Spelling.of("field", name, known));
      int index = component.getCreatorIndex();
      if (onlyOnce && seen[index]) {
        throw Problem.badRequest(component.getName() + " is given twice");
      }
      seen[index] = true;
      // From here on, a refusal names the field as the docs spell it.
      in.overrideCurrentName(component.getName());
      in.nextToken();
      try {
        values[index] = component.deserialize(in, context);
      } catch (MismatchedInputException e) {
        // Arrays are the only values that Jackson reads by its own rules.
        throw Problem.badRequest(
            component.getName()
                + " must be an array"
                + (e instanceof InvalidNullException ? " with no null" : ""));
      }
    }
    return record.getValueInstantiator().createFromObjectWith(context, values);
  }
}
