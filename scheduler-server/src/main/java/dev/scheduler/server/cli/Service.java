package dev.scheduler.server.cli;

import static java.util.stream.Collectors.joining;

import dev.scheduler.client.transport.NoAnswerException;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import dev.scheduler.core.diagnosis.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLHandshakeException;

/** Calls the service for a command, and words each failure for a person. */
final class Service {
  /** Outlasts the move of a partition, and is about as long as a person will wait. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** For work that is tiresome to take up again half way. */
  static final Duration LONG_PATIENCE = Duration.ofSeconds(60);

  private static final int SHOWN_CANDIDATES = 10;

  private final Transport transport;
  private boolean inDoubt;
  private boolean bodyRefused;

  Service(Transport transport) {
    this.transport = transport;
  }

  /** Gives the JSON object of a successful reply, or throws a {@link CommandFailure}. */
  JsonObject call(Request request) {
    return call(request, PATIENCE);
  }

  /** As {@link #call}, but a 404 is no failure. */
  Optional<JsonObject> find(Request request) {
    Reply reply = exchange(request, PATIENCE);
    return reply.status() == 404 ? Optional.empty() : Optional.of(read(reply));
  }

  /** Sends a JSON body. */
  JsonObject send(String method, String target, byte[] body) {
    return call(new Request(method, target, body, Duration.ofSeconds(20)));
  }

  JsonObject call(Request request, Duration patience) {
    return read(exchange(request, patience));
  }

  /** Goes through all pages of a list. The target has a query already. */
  void each(String target, String plural, Consumer<JsonObject> item) {
    String cursor = "";
    do {
      JsonObject page =
          call(Request.of("GET", target + (cursor.isEmpty() ? "" : "&cursor=" + cursor)));
      page.objects(plural).forEach(item);
      cursor = page.text("cursor");
    } while (!cursor.isEmpty());
  }

  /**
   * A query from names and values in turn. Those with no value are left out, since an older service
   * may not know them.
   */
  static String query(String... pairs) {
    Map<String, String> query = new LinkedHashMap<>();
    for (int index = 0; index < pairs.length; index += 2) {
      if (!pairs[index + 1].isEmpty()) {
        query.put(pairs[index], pairs[index + 1]);
      }
    }
    return Request.query(query);
  }

  private Reply exchange(Request request, Duration patience) {
    Reply reply;
    bodyRefused = false;
    try {
      reply = transport.callPatiently(request, patience, /* awaitFirstContact= */ false);
    } catch (NoAnswerException e) {
      inDoubt = transport.everConnected();
      String advice =
          e.getCause() instanceof SSLHandshakeException
              ? "; if the service has its own authority, set SCHEDULER_CA_FILE"
              : e.connected() ? "" : "; start the service, or set --url or SCHEDULER_URL";
      throw new CommandFailure(e.getMessage() + advice, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure("interrupted", e);
    }
    bodyRefused = reply.bodyRefused();
    // When Kafka refuses one record for its size, it may have taken the others.
    inDoubt = reply.status() >= 500 || (reply.status() == 413 && !bodyRefused);
    return reply;
  }

  private static JsonObject read(Reply reply) {
    if (!reply.ok()) {
      throw new CommandFailure(Terminal.escape(reply.detail() + advice(reply)));
    }
    return JsonObject.parse(reply.text());
  }

  /** Whether the call that just failed may have taken effect all the same. */
  boolean inDoubt() {
    return inDoubt;
  }

  /** Whether the call that just failed might pass with a smaller body. */
  boolean bodyRefused() {
    return bodyRefused;
  }

  static String tokenAdvice(int status) {
    return status == 401 || status == 403 ? "; check SCHEDULER_TOKEN" : "";
  }

  private static String advice(Reply reply) {
    if (reply.status() != 409) {
      return tokenAdvice(reply.status());
    }
    List<JsonObject> candidates = JsonObject.parse(reply.text()).objects("candidates");
    return candidates.isEmpty()
        ? ""
        : candidates.stream()
            .limit(SHOWN_CANDIDATES)
            .map(Service::flagsThatPick)
            .collect(
                joining(
                    " or ",
                    "; pick one with ",
                    candidates.size() > SHOWN_CANDIDATES ? " or another" : ""));
  }

  /** Quoted for a shell, since people will paste it into one. */
  private static String flagsThatPick(JsonObject task) {
    return "--tenant %s --ordering-key %s"
        .formatted(task.text("tenant"), Words.shell(task.text("orderingKey")));
  }
}
