package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a client calls: the instances, or in a test, a stand-in. */
interface Service {
  Duration CHANGE_TIMEOUT = Duration.ofSeconds(30);

  /** Gives a lasting answer, or throws {@link SchedulerException}. */
  Reply call(Request request);

  /** The clock that waits are measured by. */
  default long nanoTime() {
    return System.nanoTime();
  }

  /** The body of a reply that must be a success. */
  default String text(Request request) {
    return text(call(request));
  }

  /** The same, but empty for 404. */
  default Optional<String> find(Request request) {
    Reply reply = call(request);
    return reply.status() == 404 ? Optional.empty() : Optional.of(text(reply));
  }

  default String send(String method, String target, String body) {
    return text(new Request(method, target, body.getBytes(UTF_8), CHANGE_TIMEOUT));
  }

  /** The items of a list. Each page is fetched when the one before is used up. */
  default Stream<String> list(String path, Map<String, String> query, String plural) {
    return Pages.stream(
        plural,
        cursor -> {
          Map<String, String> all = new LinkedHashMap<>(query);
          all.put("limit", "1000");
          all.put("cursor", requireNonNullElse(cursor, ""));
          return text(Request.of("GET", path + Request.query(all)));
        });
  }

  static String text(Reply reply) {
    if (!reply.ok()) {
      throw new SchedulerException(reply);
    }
    return reply.text();
  }

  static Map<String, String> fields(String reply) {
    try {
      return Json.fields(reply);
    } catch (UncheckedIOException e) {
      throw new SchedulerException(0, "the reply is not JSON: " + e.getMessage(), e);
    }
  }

  static JsonNode tree(String reply) {
    try {
      return Json.mapper().readTree(reply);
    } catch (JsonProcessingException e) {
      throw new SchedulerException(0, "the reply is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  /** The instances. A call that gets 503 or no answer is repeated for so long. */
  static Service of(Transport transport, Duration patience) {
    return request -> {
      try {
        return transport.callPatiently(request, patience, true);
      } catch (NoAnswerException e) {
        throw new SchedulerException(0, e.getMessage(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SchedulerException(0, "interrupted while waiting for the service", e);
      }
    };
  }
}
