package dev.scheduler.server.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.http.HttpHeaders;

/** An HTTP response. */
public record Response(int status, HttpHeaders headers, String body) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Asserts the status, and gives the body. */
  public JsonNode expect(int expected) {
    assertThat(status).as("the status of %.500s", body).isEqualTo(expected);
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      throw new AssertionError("not JSON: " + body, e);
    }
  }

  /** Asserts that it is a problem with this status, and gives its detail. */
  public String problem(int expected) {
    JsonNode problem = expect(expected);
    assertThat(headers.firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(problem.path("status").asInt()).isEqualTo(expected);
    return problem.path("detail").asText();
  }
}
