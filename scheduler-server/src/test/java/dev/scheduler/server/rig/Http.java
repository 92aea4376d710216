package dev.scheduler.server.rig;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** Calls the API with no SDK between. To spare escapes, ' stands for " in all but raw bodies. */
public record Http(Supplier<String> url, Supplier<HttpClient> client, List<String> always) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Http(Supplier<String> url) {
    this(url, () -> CLIENT, List.of());
  }

  /** The same, with a header on every call. */
  public Http with(String header, String value) {
    return new Http(url, client, Stream.concat(always.stream(), Stream.of(header, value)).toList());
  }

  public Http trusting(SSLContext tls) {
    HttpClient secure =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls).build();
    return new Http(url, () -> secure, always);
  }

  /**
   * The same, with a new connection for each call. A service with a short client-timeout may close
   * an idle one just as a call begins on it.
   */
  public Http withoutKeepAlive() {
    return new Http(
        url, () -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(), always);
  }

  public static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }

  /** One field of each item of an array, as text. */
  public static List<String> each(JsonNode array, String field) {
    return array.valueStream().map(item -> item.path(field).asText()).toList();
  }

  public Response get(String path) {
    return raw("GET", path, BodyPublishers.noBody());
  }

  public Response delete(String path) {
    return raw("DELETE", path, BodyPublishers.noBody());
  }

  public Response post(String path, String body) {
    return raw("POST", path, BodyPublishers.ofString(json(body)));
  }

  public Response put(String path, String body) {
    return raw("PUT", path, BodyPublishers.ofString(json(body)));
  }

  public Response patch(String path, String body) {
    return raw("PATCH", path, BodyPublishers.ofString(json(body)));
  }

  public Response raw(String method, String path, BodyPublisher body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url.get() + path))
            .method(method, body)
            .timeout(TestService.PATIENCE);
    if (headers.length > 0) {
      request.headers(headers);
    }
    if (!always.isEmpty()) {
      request.headers(always.toArray(String[]::new));
    }
    HttpResponse<String> response =
        client.get().sendAsync(request.build(), BodyHandlers.ofString(UTF_8)).join();
    Response reply = new Response(response.statusCode(), response.headers(), response.body());
    OpenApi.check(method, response.uri().getRawPath(), reply);
    return reply;
  }

  /** Submits records, and gives their ids. */
  public List<String> submit(String records) {
    JsonNode ids = post("/v1/tasks", records).expect(202).path("ids");
    return ids.valueStream().map(JsonNode::asText).toList();
  }

  /** A task by its id, which a query may follow. */
  public JsonNode task(String id) {
    return get("/v1/tasks/" + id).expect(200);
  }

  public String state(String id) {
    return task(id).path("state").asText();
  }

  public List<String> events(String id) {
    return each(task(id).path("history"), "event");
  }

  public void awaitState(String id, String state) {
    eventually().untilAsserted(() -> assertThat(state(id)).isEqualTo(state));
  }

  /** Every item of a list, through all its pages. The path has a query already. */
  public List<JsonNode> all(String path, String plural) {
    List<JsonNode> items = new ArrayList<>();
    String cursor = "";
    while (cursor != null) {
      JsonNode page = get(path + "&cursor=" + cursor).expect(200);
      page.path(plural).forEach(items::add);
      cursor = page.path("cursor").textValue();
    }
    return items;
  }

  /** The ids of all the tasks that a query lists. */
  public List<String> list(String query) {
    return all("/v1/tasks?" + query, "tasks").stream()
        .map(task -> task.path("id").asText())
        .toList();
  }

  /** The value of a metric, written with its labels. */
  public double metric(String name) {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow(() -> new AssertionError("there is no metric " + name));
  }
}
