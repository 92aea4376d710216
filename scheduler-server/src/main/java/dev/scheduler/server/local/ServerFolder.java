package dev.scheduler.server.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.text.StringSubstitutor;

/**
 * One server's part of the data folder, locked until closed.
 *
 * <p>The server runs in that part and its settings name only relative paths, so the data folder's
 * name never has to be quoted for YAML, properties or XML.
 */
final class ServerFolder implements AutoCloseable {
  /** Closing a second channel to a locked file would drop the lock, so none is ever opened. */
  private static final Set<Path> LOCKED_BY_THIS_JVM = ConcurrentHashMap.newKeySet();

  /** Cassandra would try direct writes on any file system, and fail on some. */
  private static final Set<String> TAKES_DIRECT_WRITES = Set.of("ext4", "xfs");

  private final Server server;
  private final Path home;
  private final FileChannel lock;

  private ServerFolder(Server server, Path home, FileChannel lock) {
    this.server = server;
    this.home = home;
    this.lock = lock;
  }

  static synchronized ServerFolder lock(Server server, Path data) throws IOException {
    Path home = Files.createDirectories(data.resolve(server.id())).toRealPath();
    if (!LOCKED_BY_THIS_JVM.contains(home)) {
      FileChannel channel = FileChannel.open(home.resolve("lock"), CREATE, WRITE);
      if (channel.tryLock() != null) {
        LOCKED_BY_THIS_JVM.add(home);
        return new ServerFolder(server, home, channel);
      }
      channel.close();
    }
    throw new LaunchException(
        "the data folder %s is in use by another %s; stop it or choose another folder"
            .formatted(data, server.title()));
  }

  Path home() {
    return home;
  }

  /** Writes all that the child JVM reads at its start, anew each time since ports may differ. */
  void configure(Map<String, Object> ofNode, Map<String, String> lines) throws IOException {
    Map<String, Object> variables = new HashMap<>(ofNode);
    variables.put(
        "commitLogAccess",
        TAKES_DIRECT_WRITES.contains(Files.getFileStore(home).type()) ? "direct" : "legacy");
    Files.createDirectories(home.resolve("logs"));
    Path conf = Files.createDirectories(home.resolve("conf"));
    for (String file : server.configFiles()) {
      Files.writeString(
          conf.resolve(file),
          StringSubstitutor.replace(new String(resource(file), UTF_8), variables)
              + lines.getOrDefault(file, ""));
    }
    Files.write(conf.resolve("logback.xml"), resource("logback.xml"));
    Path main = conf.resolve(ChildMain.class.getName().replace('.', '/') + ".class");
    Files.createDirectories(requireNonNull(main.getParent()));
    Files.write(main, resource(main.getFileName().toString()));
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream in = ServerFolder.class.getResourceAsStream(name)) {
      return requireNonNull(in, name).readAllBytes();
    }
  }

  @Override
  public synchronized void close() {
    if (!lock.isOpen()) {
      return;
    }
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      LOCKED_BY_THIS_JVM.remove(home);
    }
  }
}
