package dev.scheduler.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import nl.altindag.ssl.exception.GenericSecurityException;
import nl.altindag.ssl.pem.util.PemUtils;
import nl.altindag.ssl.util.KeyManagerUtils;
import nl.altindag.ssl.util.SSLContextUtils;
import nl.altindag.ssl.util.TrustManagerUtils;

/**
 * Makes TLS contexts from PEM files. A file that cannot be used gives an {@link
 * IllegalArgumentException} that names it and says why.
 */
public final class Tls {
  /** A file may hold certificates and parameters beside its key. */
  private static final Pattern KEY =
      Pattern.compile("(?s)-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \\1-----");

  private Tls() {}

  /** For a server that asks no certificate of its clients. */
  public static SSLContext serving(Path certificate, Path key) {
    return SSLContextUtils.createSslContext(List.of(identity(certificate, key)), List.of());
  }

  /** For a client that trusts these authorities alone. */
  public static SSLContext trusting(Path authority) {
    return SSLContextUtils.createSslContext(List.of(), List.of(trust(authority)));
  }

  /** For either end of a link on which both show a certificate of these authorities. */
  public static SSLContext mutual(Path certificate, Path key, Path authority) {
    return SSLContextUtils.createSslContext(
        List.of(identity(certificate, key)), List.of(trust(authority)));
  }

  private static X509KeyManager identity(Path certificate, Path keyFile) {
    Certificate[] chain = certificates(certificate).toArray(Certificate[]::new);
    PrivateKey key = key(keyFile);
    if (!isPair(chain[0].getPublicKey(), key)) {
      throw new IllegalArgumentException(
          keyFile + " is not the key of the first certificate in " + certificate);
    }
    try {
      return KeyManagerUtils.createKeyManager(key, chain);
    } catch (GenericSecurityException e) {
      throw new IllegalArgumentException(
          "each certificate in " + certificate + " must be followed by its issuer's, if by any", e);
    }
  }

  private static X509TrustManager trust(Path authority) {
    return TrustManagerUtils.createTrustManager(
        certificates(authority).stream().map(X509Certificate.class::cast).toList());
  }

  /** The JDK reads these, so that a command that needs no key does not wait for Bouncy Castle. */
  private static List<? extends Certificate> certificates(Path file) {
    byte[] pem = KEY.matcher(text(file)).replaceAll("").strip().getBytes(UTF_8);
    try {
      var all =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem));
      if (all.isEmpty()) {
        throw new CertificateException("it is empty");
      }
      return List.copyOf(all);
    } catch (CertificateException e) {
      throw new IllegalArgumentException(file + " holds no certificate in PEM form", e);
    }
  }

  private static PrivateKey key(Path file) {
    String pem = KEY.matcher(text(file)).results().findFirst().map(MatchResult::group).orElse("");
    try {
      return PemUtils.parsePrivateKey(pem);
    } catch (RuntimeException e) {
      String cause =
          pem.isEmpty()
              ? " holds no private key in PEM form"
              : " must be a key with no password in PKCS #8 form; 'openssl pkey -in FILE' prints that";
      throw new IllegalArgumentException(file + cause, e);
    }
  }

  /** The library does not check this, and a mismatch would show only as handshakes that fail. */
  private static boolean isPair(PublicKey open, PrivateKey key) {
    String algorithm =
        switch (open.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          default -> open.getAlgorithm();
        };
    try {
      Signature signature = Signature.getInstance(algorithm);
      // The message is not empty, since the JDK verifies no Ed25519 signature of an empty one.
      signature.initSign(key);
      signature.update((byte) 0);
      byte[] signed = signature.sign();
      signature.initVerify(open);
      signature.update((byte) 0);
      return signature.verify(signed);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read " + file + ": " + e.getClass().getSimpleName(), e);
    }
  }
}
