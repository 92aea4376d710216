package dev.scheduler.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Knows callers by their bearer tokens. It keeps only digests of the secrets. */
public final class Tokens implements Guard {
  private static final String SCHEME = "Bearer ";

  private final List<Map.Entry<byte[], Caller>> callers;

  public Tokens(Map<String, Caller> bySecret) {
    callers =
        bySecret.entrySet().stream()
            .map(token -> Map.entry(digest(token.getKey()), token.getValue()))
            .toList();
  }

  @Override
  public Caller identify(Function<String, @Nullable String> headers) {
    String given = headers.apply("Authorization");
    if (given == null || !given.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw DeniedException.unknown(
          "this call needs a token, in the header Authorization: Bearer TOKEN");
    }
    // Digests have one length, and all are compared, so the time taken tells nothing of a secret.
    byte[] digest = digest(given.substring(SCHEME.length()).strip());
    Caller found = null;
    for (Map.Entry<byte[], Caller> known : callers) {
      if (MessageDigest.isEqual(known.getKey(), digest)) {
        found = known.getValue();
      }
    }
    if (found == null) {
      throw DeniedException.unknown("the token is not one that this instance knows");
    }
    return found;
  }

  private static byte[] digest(String secret) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
