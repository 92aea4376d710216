package dev.scheduler.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/** What an instance, or a proxy before it, answered. */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large, and are never compared.
public record Reply(int status, byte[] body) {
  public boolean ok() {
    return status / 100 == 2;
  }

  /** Whether the same call may succeed later. Only 503 is the service's; proxies send the rest. */
  public boolean tryAgain() {
    return status == 503 || status == 502 || status == 504 || status == 429 || status == 408;
  }

  public String text() {
    return new String(body, UTF_8);
  }

  /** The cause that a problem reply names, or else its status. */
  public String detail() {
    try (JsonParser parser = new JsonFactory().createParser(body)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
          if (parser.nextToken() == JsonToken.VALUE_STRING && field.equals("detail")) {
            return parser.getText();
          }
        }
      }
      return "HTTP status " + status;
    } catch (IOException notJson) {
      return "HTTP status " + status + ", with a body that is not JSON";
    }
  }
}
