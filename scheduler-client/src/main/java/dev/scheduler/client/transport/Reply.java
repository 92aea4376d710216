package dev.scheduler.client.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What an instance, or a proxy before it, answered.
 *
 * @param location where a redirect leads
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large, and are never compared.
public record Reply(int status, byte[] body, @Nullable String location) {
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

  /**
   * Whether a proxy has refused the body, so that a smaller one might pass. Some answer 400 to one
   * that is too large. The service's own refusals are told from theirs by their detail.
   */
  public boolean bodyRefused() {
    return (status == 413 || status == 400) && problemDetail() == null;
  }

  /** The cause that a problem reply names, or else what its status means. */
  public String detail() {
    String detail = problemDetail();
    if (detail != null) {
      return detail;
    }
    if (location != null) {
      return "HTTP status %s: redirected to %s; give the service's own URL"
          .formatted(status, WebAddress.withoutSecrets(location));
    }
    if (status == 413) {
      return "HTTP status 413: a proxy refuses a request of this size; raise its limit";
    }
    return "HTTP status "
        + status
        + (body.length == 0 || body[0] == '{' ? "" : ", with a body that is not JSON");
  }

  private @Nullable String problemDetail() {
    try (JsonParser parser = new JsonFactory().createParser(body)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
          if (parser.nextToken() == JsonToken.VALUE_STRING && field.equals("detail")) {
            return parser.getText();
          }
        }
      }
      return null;
    } catch (IOException notJson) {
      return null;
    }
  }
}
