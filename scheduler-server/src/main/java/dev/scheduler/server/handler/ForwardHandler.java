package dev.scheduler.server.handler;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.FatalException;
import dev.scheduler.client.Handler;
import dev.scheduler.client.RetryException;
import dev.scheduler.core.model.record.Times;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** POSTs each attempt to a web service, and takes the reply's status for the outcome. */
public final class ForwardHandler implements Handler {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private final HttpRequest.Builder template;

  /** Unlike the SDK's own connections, it drops a request when the thread is interrupted. */
  private final HttpClient client =
      HttpClient.newBuilder()
          // Some servers lose a body that comes with an offer to upgrade to HTTP/2.
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(CONNECT_TIMEOUT)
          .build();

  /**
   * Forwards to this URL, with these headers.
   *
   * @throws IllegalArgumentException if the URL or a header is malformed
   */
  public ForwardHandler(URI url, Map<String, String> headers) {
    this.template = HttpRequest.newBuilder(url).header("Content-Type", "application/json");
    headers.forEach(template::setHeader);
  }

  /** It sets no time limit of its own: the task's timeout cancels the attempt. */
  @Override
  public @Nullable Object handle(Attempt attempt) throws IOException, InterruptedException {
    HttpRequest.Builder request = template.copy().POST(BodyPublishers.ofByteArray(body(attempt)));
    attempt.traceparent().ifPresent(trace -> request.setHeader("traceparent", trace));
    HttpResponse<Output> response;
    try {
      response = client.send(request.build(), head -> new BoundedBody());
    } catch (ConnectException e) {
      throw new RetryException("no answer: could not connect");
    } catch (IOException e) {
      throw new RetryException("no answer: " + e);
    }
    int status = response.statusCode();
    if (status / 100 == 2) {
      return response.body().asResult();
    }
    String error = "HTTP status " + status + response.body().asCause();
    if (status == 408 || status == 429 || status / 100 == 5) {
      throw new RetryException(
          error, pause(response.headers().firstValue("Retry-After").orElse("")));
    }
    throw new FatalException(error);
  }

  /** Reads seconds or a date. Anything else leaves the pause to the task's backoff. */
  private static @Nullable Duration pause(String retryAfter) {
    if (retryAfter.matches("\\d{1,18}")) {
      return Duration.ofSeconds(Long.parseLong(retryAfter));
    }
    try {
      Instant until = DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from);
      return Duration.between(Instant.now(), until);
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** The task as a poll gives it, less the token, which only this worker may use. */
  private static byte[] body(Attempt attempt) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeStringField("id", attempt.id());
      json.writeStringField("tenant", attempt.tenant());
      json.writeStringField("type", attempt.type());
      json.writeFieldName("payload");
      json.writeRawValue(attempt.payloadJson());
      json.writeStringField("orderingKey", attempt.orderingKey().orElse(null));
      json.writeNumberField("attempt", attempt.number());
      json.writeStringField("runAt", Times.format(attempt.runAt().toEpochMilli()));
      json.writeStringField("deadline", Times.format(attempt.deadline().toEpochMilli()));
      json.writeStringField("traceparent", attempt.traceparent().orElse(null));
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }
}
