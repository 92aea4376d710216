package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;

/** An HTTP server on loopback with queued answers, and a way to run commands against it. */
final class ScriptedService implements AutoCloseable {
  record Call(String route, String body) {}

  record Answer(int status, String body) {}

  record Run(int status, String out, String err) {}

  final List<Call> calls = new CopyOnWriteArrayList<>();
  volatile Function<Call, Answer> otherwise = call -> new Answer(202, "{}");
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final HttpServer server;

  ScriptedService() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  void answer(int status, String body) {
    answers.add(new Answer(status, body));
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Run run(String... arguments) {
    return runTyping(null, arguments);
  }

  /** Runs a command for a person who types this at a question, or with null, for a script. */
  Run runTyping(String typed, String... arguments) {
    CommandLine command = Main.commandLine();
    command.getSubcommands().get("retry").<RetryCommand>getCommand().keyboard =
        () -> Optional.ofNullable(typed).map(StringReader::new);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        command
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(
                Stream.concat(Stream.of(arguments), Stream.of("--url", url()))
                    .toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Call call =
          new Call(
              exchange.getRequestMethod() + " " + exchange.getRequestURI(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      calls.add(call);
      Answer answer = Objects.requireNonNullElseGet(answers.poll(), () -> otherwise.apply(call));
      byte[] body = answer.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(answer.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
