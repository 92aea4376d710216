package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The service's answer to a poll. */
record PollReply(
    List<Attempt> tasks, List<String> cancel, boolean retire, String lease, boolean elastic) {
  static PollReply parse(byte[] body, @Nullable JsonCodec codec, FlowCalls calls)
      throws IOException {
    List<Attempt> tasks = new ArrayList<>();
    List<String> cancel = new ArrayList<>();
    boolean retire = false;
    boolean elastic = false;
    String lease = "";
    try (JsonParser parser = Json.FACTORY.createParser(body)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("the reply to a poll is not a JSON object");
      }
      for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
        JsonToken value = parser.nextToken();
        if (field.equals("tasks") && value == JsonToken.START_ARRAY) {
          while (parser.nextToken() == JsonToken.START_OBJECT) {
            tasks.add(Attempt.read(parser, body, codec, calls));
          }
        } else if (field.equals("cancel") && value == JsonToken.START_ARRAY) {
          while (parser.nextToken() == JsonToken.VALUE_STRING) {
            cancel.add(parser.getText());
          }
        } else if (field.equals("retire")) {
          retire = value == JsonToken.VALUE_TRUE;
        } else if (field.equals("lease")) {
          lease = parser.getText();
        } else if (field.equals("elastic")) {
          elastic = value == JsonToken.VALUE_TRUE;
        }
      }
    }
    return new PollReply(tasks, cancel, retire, lease, elastic);
  }
}
