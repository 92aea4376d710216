package dev.scheduler.server.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.client.Attempt;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs requests as the Standard Webhooks specification says. */
public final class WebhookSigner {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int SHORTEST_KEY_BYTES = 24;

  private final List<SecretKeySpec> keys;

  /**
   * Takes secrets like {@code whsec_} and base64, with spaces between. While one replaces another,
   * give both, and each request has both signatures.
   *
   * @throws IllegalArgumentException with no part of a secret in its message
   */
  public WebhookSigner(String secrets) {
    keys = Stream.of(secrets.strip().split("\\s+")).map(WebhookSigner::key).toList();
  }

  /**
   * The same in each attempt, so that a receiver can tell repeats. It changes once a flow has gone
   * on.
   */
  static String id(Attempt attempt) {
    String identity =
        String.join(
            "\0",
            attempt.tenant(),
            attempt.orderingKey().orElse(""),
            attempt.id(),
            attempt.runAt().toString(),
            attempt.steps().keySet().toString());
    return "msg_" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString().replace("-", "");
  }

  Map<String, String> headers(String id, long epochSeconds, InputStream body) throws IOException {
    List<Mac> macs = keys.stream().map(WebhookSigner::mac).toList();
    try (body) {
      for (byte[] part = (id + "." + epochSeconds + ".").getBytes(UTF_8);
          part.length > 0;
          part = body.readNBytes(64 * 1024)) {
        for (Mac mac : macs) {
          mac.update(part);
        }
      }
    }
    return Map.of(
        "webhook-id",
        id,
        "webhook-timestamp",
        String.valueOf(epochSeconds),
        "webhook-signature",
        macs.stream()
            .map(mac -> "v1," + Base64.getEncoder().encodeToString(mac.doFinal()))
            .collect(Collectors.joining(" ")));
  }

  private static SecretKeySpec key(String secret) {
    String text = secret.replaceFirst("^whsec_", "");
    boolean base64 = text.matches("([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?");
    byte[] key = base64 ? Base64.getDecoder().decode(text) : new byte[0];
    if (key.length < SHORTEST_KEY_BYTES) {
      throw new IllegalArgumentException(
          "a webhook secret is whsec_ and at least 24 bytes in base64; this makes one: echo whsec_$(openssl rand -base64 32)");
    }
    return new SecretKeySpec(key, ALGORITHM);
  }

  private static Mac mac(SecretKeySpec key) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
