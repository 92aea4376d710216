package dev.scheduler.server.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.scheduler.server.http.Api;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The description of the API, against which {@link Http} checks every reply that any test gets. */
public final class OpenApi {
  private static final JsonNode DOCUMENT = read();
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final Map<JsonNode, Schema> SCHEMAS = new ConcurrentHashMap<>();

  private OpenApi() {}

  /** Missing if the path and the method are not described. */
  public static JsonNode operation(String method, String path) {
    return DOCUMENT
        .path("paths")
        .propertyStream()
        .filter(entry -> path.matches(entry.getKey().replaceAll("\\{\\w+}", "[^/]*")))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(DOCUMENT.path("absent"))
        .path(method.toLowerCase(Locale.ROOT));
  }

  static void check(String method, String path, Response response) {
    JsonNode responses = operation(method, path).path("responses");
    if (responses.isMissingNode()) {
      return;
    }
    JsonNode described =
        response.status() < 400
            ? responses.path(String.valueOf(response.status()))
            : DOCUMENT.at("/components/responses/Problem");
    assertThat(described.isObject())
        .as("%s %s describes %d", method, path, response.status())
        .isTrue();
    JsonNode schema =
        described
            .path("content")
            .path(response.headers().firstValue("Content-Type").orElseThrow())
            .path("schema");
    if (schema.isObject()) {
      assertThat(
              SCHEMAS
                  .computeIfAbsent(schema, OpenApi::strict)
                  .validate(response.body(), InputFormat.JSON))
          .as("%s %s by openapi.json: %.500s", method, path, response.body())
          .isEmpty();
    }
  }

  /** Clients must tolerate new fields, but here one that is not described is a fault. */
  private static Schema strict(JsonNode reference) {
    ObjectNode schemas = DOCUMENT.at("/components/schemas").deepCopy();
    close(schemas);
    ObjectNode whole = reference.deepCopy();
    whole.set("$defs", schemas);
    return REGISTRY.getSchema(
        whole.toString().replace("#/components/schemas/", "#/$defs/"), InputFormat.JSON);
  }

  private static void close(JsonNode node) {
    node.forEach(OpenApi::close);
    if (node.has("properties")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
  }

  private static JsonNode read() {
    try {
      return new ObjectMapper().readTree(Api.class.getResourceAsStream("openapi.json"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
