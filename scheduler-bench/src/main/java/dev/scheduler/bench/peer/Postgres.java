package dev.scheduler.bench.peer;

import com.zaxxer.hikari.HikariDataSource;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Cpu;
import dev.scheduler.bench.process.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A private PostgreSQL cluster, with fsync on. */
public final class Postgres {
  private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");
  private static final String USER = "postgres";
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Site site;
  private final Path programs;
  private final Path home;
  private final String url;
  private final Child server;

  Postgres(Site site) {
    this.site = site;
    this.programs = programs();
    this.home = site.folder().resolve("postgres");
    String password = UUID.randomUUID().toString();
    makeHome(password);
    run(
        "initdb",
        "-D",
        "data",
        "-U",
        USER,
        "--auth=scram-sha-256",
        "--pwfile=password",
        "--no-locale",
        "--encoding=UTF8",
        "--no-sync");
    int port = Site.freePorts(1).get(0);
    url =
        "jdbc:postgresql://%s:%s/postgres?user=%s&password=%s&reWriteBatchedInserts=true"
            .formatted(Site.HOST, port, USER, password);
    server =
        site.start(
            "postgres",
            command(
                "postgres",
                "-D",
                "data",
                "-h",
                Site.HOST,
                "-p",
                Integer.toString(port),
                "--unix_socket_directories=",
                "--fsync=on",
                "--synchronous_commit=on",
                "--shared_buffers=2GB",
                "--max_wal_size=8GB"));
    site.own(this::stopAtOnce);
    server.awaitOutput("ready to accept connections");
  }

  /** The folder of PostgreSQL's server programs. */
  public static Path programs() {
    String given = System.getenv().getOrDefault("POSTGRES_BIN", "");
    if (given.isEmpty()) {
      return newestIn(DEBIAN_VERSIONS);
    }
    if (!hasServer(Path.of(given))) {
      throw new BenchException("POSTGRES_BIN is " + given + ", which has no postgres program");
    }
    return Path.of(given).toAbsolutePath();
  }

  static Path newestIn(Path versions) {
    try (Stream<Path> folders =
        Files.isDirectory(versions) ? Files.list(versions) : Stream.empty()) {
      return folders
          .filter(
              folder ->
                  folder.getFileName().toString().matches("\\d{1,4}")
                      && hasServer(folder.resolve("bin")))
          .max(Comparator.comparing(folder -> Integer.valueOf(folder.getFileName().toString())))
          .orElseThrow(
              () ->
                  new BenchException(
                      "the peers need PostgreSQL, which is not in "
                          + versions
                          + ". Install it (apt-get install postgresql), set POSTGRES_BIN to the folder of its programs, or give --peers none"))
          .resolve("bin");
    } catch (IOException e) {
      throw new BenchException("cannot read " + versions, e);
    }
  }

  static HikariDataSource pool(String url, int connections) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(connections);
    return pool;
  }

  String url() {
    return url;
  }

  long cpuMicros() {
    return Cpu.ofFamily(server.process().toHandle());
  }

  private static boolean hasServer(Path folder) {
    return Files.isExecutable(folder.resolve("postgres"));
  }

  private void makeHome(String password) {
    try {
      Files.createDirectory(
          home, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Path passwordFile = Files.writeString(home.resolve("password"), password);
      if (ROOT) {
        UserPrincipal user =
            home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER);
        Files.setOwner(passwordFile, user);
        Files.setOwner(home, user);
        Files.setPosixFilePermissions(site.folder(), PosixFilePermissions.fromString("rwx--x--x"));
      }
    } catch (UserPrincipalNotFoundException e) {
      throw new BenchException("PostgreSQL refuses to run as root, and there is no user " + USER);
    } catch (IOException e) {
      throw new BenchException("cannot make a folder for PostgreSQL", e);
    }
  }

  /** SIGTERM would wait for every client and then write a checkpoint that nobody will read. */
  private void stopAtOnce() {
    if (server.process().isAlive()) {
      run("pg_ctl", "stop", "-D", "data", "--mode=immediate");
    }
  }

  private void run(String program, String... arguments) {
    site.start(program, command(program, arguments)).awaitSuccess();
  }

  /** PostgreSQL refuses to run as root. Unlike su, setpriv leaves no process in between. */
  private ProcessBuilder command(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).directory(home.toFile());
  }
}
