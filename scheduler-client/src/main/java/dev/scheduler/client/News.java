package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a report says beside its outcome. All values are JSON text.
 *
 * @param suspension the wait that it asks for
 */
record News(Map<String, String> steps, @Nullable String progress, @Nullable String suspension) {
  static final News NONE = new News(Map.of(), null, null);

  boolean none() {
    return steps.isEmpty() && progress == null && suspension == null;
  }

  int characters() {
    return none()
        ? 0
        : steps.entrySet().stream()
                .mapToInt(step -> step.getKey().length() + step.getValue().length())
                .sum()
            + (progress == null ? 0 : progress.length())
            + (suspension == null ? 0 : suspension.length());
  }

  void writeFields(JsonGenerator out) throws IOException {
    if (!steps.isEmpty()) {
      out.writeObjectFieldStart("steps");
      Json.writeValues(out, steps);
      out.writeEndObject();
    }
    if (progress != null) {
      out.writeFieldName("progress");
      out.writeRawValue(progress);
    }
    if (suspension != null) {
      out.writeFieldName("wait");
      out.writeRawValue(suspension);
    }
  }
}
