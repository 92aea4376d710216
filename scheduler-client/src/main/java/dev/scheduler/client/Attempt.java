package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.TypeReference;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a task, as its handler sees it. The payload and times are parsed when asked for. */
public final class Attempt extends Steps {
  private static final byte[] NO_PAYLOAD = "null".getBytes(UTF_8);

  /** The attempt whose handler runs on this thread. */
  static final ThreadLocal<@Nullable Attempt> CURRENT = new ThreadLocal<>();

  private final @Nullable JsonCodec codec;
  private String token = "";
  private String id = "";
  private String tenant = Task.DEFAULT_NAME;
  private String type = "";
  private byte[] payload = NO_PAYLOAD;
  private @Nullable String orderingKey;
  private int number = 1;
  private String runAt = "";
  private String deadline = "";
  private @Nullable String traceparent;
  private @Nullable String scheduledFor;
  private final FlowCalls calls;
  private String stepsJson = "{}";
  private List<String> inputSteps = List.of();
  private volatile @Nullable StepLog stepLog;
  private volatile boolean cancelled;

  private Attempt(@Nullable JsonCodec codec, FlowCalls calls) {
    this.calls = calls;
    this.codec = codec;
  }

  /** The task's id, which is the same in each attempt and so serves as an idempotency key. */
  public String id() {
    return id;
  }

  public String tenant() {
    return tenant;
  }

  public String type() {
    return type;
  }

  public Optional<String> orderingKey() {
    return Optional.ofNullable(orderingKey);
  }

  /** Which attempt this is, from 1. */
  public int number() {
    return number;
  }

  /** When the task fell due. */
  public Instant runAt() {
    return Instant.parse(runAt);
  }

  /** When this attempt times out. */
  public Instant deadline() {
    return Instant.parse(deadline);
  }

  /** The producer's W3C trace context. */
  public Optional<String> traceparent() {
    return Optional.ofNullable(traceparent);
  }

  /**
   * For a schedule's run, the time that it stands for. Jitter, retries and backfills do not change
   * that.
   */
  public Optional<Instant> scheduledFor() {
    return Optional.ofNullable(scheduledFor).map(Instant::parse);
  }

  /**
   * The payload as Jackson reads it, which is null if the task has none.
   *
   * @throws UncheckedIOException if it does not fit the type
   */
  public <T> T payload(Class<T> payloadType) {
    return payloadAs(payloadType);
  }

  /** The payload as a generic type, such as a list of records. */
  public <T> T payload(TypeReference<T> payloadType) {
    return payloadAs(payloadType.getType());
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The caller names the type.
  <T> T payloadAs(Type payloadType) {
    return Json.read(payload, payloadType, codec, "the payload");
  }

  /** The payload's JSON text, exactly as it was submitted. */
  public String payloadJson() {
    return new String(payload, UTF_8);
  }

  /** The payload's JSON text in UTF-8. */
  public byte[] payloadBytes() {
    return payload.clone();
  }

  /** The steps that have {@linkplain #inputs inputs}: its waits for children, and {@code after}. */
  public List<String> inputSteps() {
    return inputSteps;
  }

  int payloadLength() {
    return payload.length + stepsJson.length();
  }

  /** Whether the handler should stop. Its thread is interrupted too; this is for busy loops. */
  public boolean isCancelled() {
    return cancelled;
  }

  /** Leaves the payload out, so that logs do not hold it. */
  @Override
  public String toString() {
    return "attempt " + number + " of " + type + " task " + tenant + "/" + id;
  }

  String token() {
    return token;
  }

  @Nullable JsonCodec codec() {
    return codec;
  }

  @Override
  Attempt attempt() {
    return this;
  }

  FlowCalls calls() {
    return calls;
  }

  /** It is made at the first use, so that a task with no steps pays nothing. */
  synchronized StepLog stepLog() {
    StepLog log = stepLog;
    if (log == null) {
      log = new StepLog(this, calls, Json.fields(stepsJson));
      stepLog = log;
    }
    return log;
  }

  /** The handler has ended. Gives what its result must carry. */
  News close() {
    StepLog log = stepLog;
    return log == null ? News.NONE : log.close();
  }

  void resume(Map<String, String> steps, Collection<String> withInputs) {
    stepLog = new StepLog(this, calls, steps);
    inputSteps = List.copyOf(withInputs);
  }

  void markCancelled() {
    cancelled = true;
  }

  void place(int number, Instant runAt, Instant deadline) {
    this.number = number;
    this.runAt = this.runAt.isEmpty() ? runAt.toString() : this.runAt;
    this.deadline = deadline.toString();
  }

  /** Reads the object that a parser of {@code source} has just entered. */
  static Attempt read(JsonParser parser, byte[] source, @Nullable JsonCodec codec, FlowCalls calls)
      throws IOException {
    Attempt attempt = new Attempt(codec, calls);
    String field = parser.nextFieldName();
    while (field != null) {
      JsonToken value = parser.nextToken();
      if (field.equals("payload") || field.equals("steps") || field.equals("inputs")) {
        String raw = field;
        // It ends where the next token starts, so that its strings are never decoded.
        int start = tokenOffset(parser);
        field = parser.skipChildren().nextFieldName();
        int end = tokenOffset(parser);
        while (source[end - 1] == ',' || Character.isWhitespace(source[end - 1])) {
          end--;
        }
        // A copy, or one long attempt would keep its whole reply in memory.
        attempt.take(raw, Arrays.copyOfRange(source, start, end));
      } else {
        if (value != JsonToken.VALUE_NULL) {
          attempt.readField(field, parser);
        }
        field = parser.skipChildren().nextFieldName();
      }
    }
    return attempt;
  }

  private void take(String field, byte[] json) {
    if (field.equals("payload")) {
      payload = json;
    } else if (field.equals("steps") && json[0] == '{') {
      stepsJson = new String(json, UTF_8);
    } else if (json[0] == '[') {
      inputSteps = Json.items(new String(json, UTF_8)).stream().map(Json::unquote).toList();
    }
  }

  private static int tokenOffset(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private void readField(String field, JsonParser parser) throws IOException {
    switch (field) {
      case "token" -> token = parser.getText();
      case "id" -> id = parser.getText();
      case "tenant" -> tenant = parser.getText();
      case "type" -> type = parser.getText();
      case "orderingKey" -> orderingKey = parser.getText();
      case "attempt" -> number = parser.getIntValue();
      case "runAt" -> runAt = parser.getText();
      case "deadline" -> deadline = parser.getText();
      case "traceparent" -> traceparent = parser.getText();
      case "scheduledFor" -> scheduledFor = parser.getText();
      default -> {
        // Replies may gain fields.
      }
    }
  }
}
