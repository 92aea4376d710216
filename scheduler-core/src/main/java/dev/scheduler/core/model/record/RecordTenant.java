package dev.scheduler.core.model.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells whose a record is, even if it is invalid or only its start is left. */
public final class RecordTenant {
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();
  private static final Pattern NAME = Pattern.compile("[\\w.:@-]{1,128}");
  private static final Pattern MENTION =
      Pattern.compile("(?i)\\btenant[\"']?\\s{0,9}:\\s{0,9}[\"']?(" + NAME + ")");

  private RecordTenant() {}

  /** Empty if nothing tells. */
  public static String of(byte[] value) {
    try (JsonParser parser = JSON.createParser(value)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
          if (parser.nextToken() != JsonToken.VALUE_NULL
              && Names.fold(field).equals("tenant")
              && !parser.getText().isEmpty()) {
            return NAME.matcher(parser.getText()).matches() ? parser.getText() : "";
          }
        }
        return "default";
      }
    } catch (IOException broken) {
      // The tenant may be named after the mistake.
    }
    Matcher mention = MENTION.matcher(new String(value, UTF_8));
    return mention.find() ? mention.group(1) : "";
  }
}
