package dev.scheduler.server.handler;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.FatalException;
import dev.scheduler.client.RawJson;
import dev.scheduler.client.Suspension;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows what a command or a web service reports of its task: JSON objects one after another, each
 * with any of {@code steps}, {@code progress}, {@code wait} and {@code result}.
 */
final class Reports {
  private static final List<String> FIELDS = List.of("steps", "progress", "wait", "result");

  private final Attempt attempt;
  private volatile @Nullable String fault;
  private volatile @Nullable String wait;
  private volatile @Nullable String result;
  private volatile boolean brokenOff;

  Reports(Attempt attempt) {
    this.attempt = attempt;
  }

  /**
   * Stores steps and progress as they come. After a mistake it reads on, so that no writer blocks.
   */
  void follow(InputStream in) throws IOException {
    try {
      JsonParser parser =
          FlowInput.JSON.createParser(in).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
      while (parser.nextToken() != null) {
        if (!parser.hasToken(JsonToken.START_OBJECT)) {
          throw new FatalException("each report is a JSON object, like {\"progress\":0.5}");
        }
        for (String field; (field = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          take(Names.fold(field), parser);
        }
      }
    } catch (JsonProcessingException e) {
      brokenOff = in.read() < 0 && e.getOriginalMessage().startsWith("Unexpected end-of-input");
      fault = "not valid JSON: " + e.getOriginalMessage();
    } catch (FatalException | IllegalArgumentException e) {
      fault = e.getMessage();
    } catch (Suspension stale) {
      fault = stale.getMessage();
    }
    in.transferTo(OutputStream.nullOutputStream());
  }

  /**
   * The program has ended well. Suspends the task if it asked for that, and otherwise gives its
   * result.
   */
  @Nullable Object conclude(@Nullable Object otherwise) {
    requireValid();
    String asked = wait;
    if (asked != null) {
      attempt.suspend(asked);
    }
    String json = result;
    return json == null ? otherwise : new RawJson(json);
  }

  /** Whether the reports have stopped short of a result, a wait or a mistake. */
  boolean unfinished() {
    return fault == null ? result == null && wait == null : brokenOff;
  }

  private void requireValid() {
    if (fault != null) {
      throw new FatalException("invalid report: " + fault);
    }
  }

  private void take(String field, JsonParser parser) throws IOException {
    switch (field) {
      case "steps" -> steps(parser);
      case "progress" -> attempt.progress(new RawJson(copy(parser)));
      case "result" -> result = new RawJson(copy(parser)).text();
      case "wait" -> {
        if (wait != null || !parser.hasToken(JsonToken.START_OBJECT)) {
          throw new FatalException("wait is one JSON object, and is reported once");
        }
        wait = copy(parser);
      }
      default ->
          throw new FatalException(
              "unknown field %s; the nearest known one is %s"
                  .formatted(Names.quote(field), Names.nearest(field, FIELDS)));
    }
  }

  private void steps(JsonParser parser) throws IOException {
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw new FatalException("steps is an object, like {\"rows\":41000}");
    }
    for (String name; (name = parser.nextFieldName()) != null; ) {
      parser.nextToken();
      attempt.store(name, new RawJson(copy(parser)));
    }
  }

  /** The value that the parser is at, with its numbers' digits as they were written. */
  private static String copy(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FlowInput.JSON.createGenerator(text)) {
      for (int depth = 0; ; parser.nextToken()) {
        JsonToken token = parser.currentToken();
        if (token.isNumeric()) {
          out.writeNumber(parser.getText());
        } else {
          out.copyCurrentEvent(parser);
        }
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        if (text.getBuffer().length() > Limits.REQUEST_BYTES) {
          throw new FatalException("it is larger than 16 MiB");
        } else if (depth == 0) {
          break;
        }
      }
    }
    return text.toString();
  }
}
