package dev.scheduler.server.handler;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.Input;
import dev.scheduler.client.RawJson;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.task.Gathering;
import java.io.IOException;
import java.util.Map;

/** Writes an attempt's steps and inputs for a command or a web service. */
final class FlowInput {
  static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Limits.RECORD_BYTES)
                  .maxNameLength(Limits.RECORD_BYTES)
                  .build())
          .build();

  private FlowInput() {}

  /** Writes one object. */
  static void writeSteps(Attempt attempt, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (Map.Entry<String, String> step : attempt.steps().entrySet()) {
      json.writeFieldName(step.getKey());
      json.writeRawValue(step.getValue());
    }
    json.writeEndObject();
  }

  /** Writes an object for each input of each wait, and fetches them a page at a time. */
  static void writeInputs(Attempt attempt, JsonGenerator json) throws IOException {
    for (String step : attempt.inputSteps()) {
      // A wait that a retry repeats has no step for now.
      if (!step.equals(Gathering.AFTER) && !attempt.steps().containsKey(step)) {
        continue;
      }
      for (Input<RawJson> input : attempt.inputs(step, RawJson.class)) {
        json.writeStartObject();
        json.writeStringField("step", step);
        json.writeStringField("id", input.id());
        json.writeStringField("state", input.state());
        json.writeFieldName("result");
        // Outside its strings a line break means nothing, and inside them there is none.
        json.writeRawValue(input.resultJson().replace('\n', ' ').replace('\r', ' '));
        json.writeStringField("error", input.error().orElse(null));
        json.writeEndObject();
      }
    }
  }
}
