package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * JSON text to send as it is. A handler returns one where a plain string would be quoted.
 *
 * @param text exactly one JSON value
 */
public record RawJson(String text) {
  /** A record may nest 200 deep, and is itself the first level. */
  private static final int MAX_DEPTH = 199;

  private static final JsonFactory CHECKER =
      Json.FACTORY
          .rebuild()
          .streamReadConstraints(
              Json.FACTORY.streamReadConstraints().rebuild().maxNestingDepth(MAX_DEPTH).build())
          .build();

  /**
   * Checks the text, since one broken value would spoil the whole request that carries it.
   *
   * @throws IllegalArgumentException if it is not exactly one JSON value
   */
  public RawJson {
    text = (text.startsWith("\uFEFF") ? text.substring(1) : text).strip();
    // Jackson would take either mark for a sign of the bytes' encoding, and pass over it.
    if (text.indexOf(0) >= 0 || text.startsWith("\uFEFF")) {
      throw new IllegalArgumentException("not JSON: it holds a NUL or a stray byte order mark");
    }
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException("not JSON: it holds half of a surrogate pair");
    }
    try (JsonParser parser = CHECKER.createParser(text.getBytes(UTF_8))) {
      if (parser.nextToken() == null || parser.skipChildren().nextToken() != null) {
        throw new IllegalArgumentException("not JSON: expected exactly one value");
      }
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException("nested over " + MAX_DEPTH + " deep, or too large", e);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("not JSON: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
