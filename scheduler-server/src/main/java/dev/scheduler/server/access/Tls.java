package dev.scheduler.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import akka.pki.pem.DERPrivateKeyLoader;
import akka.pki.pem.PEMDecoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes TLS contexts from PEM files. A file that will not do gives an {@link
 * IllegalArgumentException}.
 */
public final class Tls {
  private static final char[] NO_PASSWORD = {};

  /** The first key of a file, which may hold certificates and parameters too. */
  private static final Pattern KEY =
      Pattern.compile("(?s)-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \\1-----");

  private Tls() {}

  /** For a server that asks no certificate of its clients. */
  public static SSLContext serving(Path certificate, Path key) {
    return context(identity(certificate, key), null);
  }

  /** For a client that trusts these authorities alone. */
  public static SSLContext trusting(Path authority) {
    return context(null, trust(authority));
  }

  /** For either end of a link on which both show a certificate of these authorities. */
  public static SSLContext mutual(Path certificate, Path key, Path authority) {
    return context(identity(certificate, key), trust(authority));
  }

  private static SSLContext context(
      KeyManager @Nullable [] identity, TrustManager @Nullable [] trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(identity, trust, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static KeyManager[] identity(Path certificate, Path keyFile) {
    Certificate[] chain = certificates(certificate);
    try {
      PublicKey open = chain[0].getPublicKey();
      PrivateKey key = key(keyFile, open.getAlgorithm());
      if (!isPair(open, key)) {
        throw new KeyException("its signatures do not verify");
      }
      KeyStore store = emptyStore();
      store.setKeyEntry("own", key, NO_PASSWORD, chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, NO_PASSWORD);
      return keys.getKeyManagers();
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException(
          keyFile + " is not the key of the first certificate in " + certificate, e);
    }
  }

  private static TrustManager[] trust(Path authority) {
    try {
      KeyStore store = emptyStore();
      for (Certificate certificate : certificates(authority)) {
        store.setCertificateEntry("authority-" + store.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust.getTrustManagers();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Certificate[] certificates(Path file) {
    String pem = KEY.matcher(text(file)).replaceAll("").strip();
    try {
      Certificate[] all =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
              .toArray(Certificate[]::new);
      if (all.length == 0) {
        throw new KeyException("it is empty");
      }
      return all;
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException(file + " holds no certificate in PEM form", e);
    }
  }

  private static PrivateKey key(Path file, String algorithm) throws GeneralSecurityException {
    Matcher block = KEY.matcher(text(file));
    if (!block.find()) {
      throw new IllegalArgumentException(file + " holds no private key in PEM form");
    }
    if (!block.group(1).matches("(RSA )?PRIVATE KEY") || block.group().contains("ENCRYPTED")) {
      throw new IllegalArgumentException(
          file
              + " must be a key with no password in PKCS #8 form; 'openssl pkey -in FILE' prints that");
    }
    PEMDecoder.DERData der = PEMDecoder.decode(block.group());
    return der.label().startsWith("RSA")
        ? DERPrivateKeyLoader.load(der)
        : KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(der.bytes()));
  }

  /** A mismatch would otherwise show only as handshakes that fail. */
  private static boolean isPair(PublicKey open, PrivateKey key) throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (open.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> open.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(open);
    return signature.verify(signed);
  }

  private static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read " + file + ": " + e.getClass().getSimpleName(), e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    try {
      store.load(null, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return store;
  }
}
