package dev.scheduler.bench.process;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A temporary folder and the processes that use it. Closing it, or Ctrl-C, removes them all. */
public final class Site implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private static volatile boolean exiting;

  private final Path folder;
  private volatile boolean keep;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final List<Child> children = new ArrayList<>();
  private boolean closed;

  public Site(String name, boolean keep) {
    this.keep = keep;
    // The lock keeps the hook from running before the folder is known.
    synchronized (this) {
      Runtime.getRuntime().addShutdownHook(new Thread(this::closeOnExit, "close-" + name));
      try {
        folder = Files.createTempDirectory("bench-" + name + "-");
      } catch (IOException e) {
        closed = true;
        throw new BenchException("cannot make a temporary folder", e);
      }
    }
  }

  /** Whether the JVM is shutting down, which makes failures of a run mere consequences. */
  public static boolean exiting() {
    return exiting;
  }

  /** A command of bin/scheduler. */
  public static ProcessBuilder scheduler(String jvmOptions, String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(System.getProperty("scheduler.command"));
    builder.command().addAll(List.of(arguments));
    builder.environment().put("JAVA_OPTS", jvmOptions);
    return builder;
  }

  public static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Ports that were free a moment ago, all different. */
  public static List<Integer> freePorts(int count) {
    if (count == 0) {
      return new ArrayList<>();
    }
    try (ServerSocket held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Integer> ports = freePorts(count - 1);
      ports.add(held.getLocalPort());
      return ports;
    } catch (IOException e) {
      throw new BenchException("cannot find a free port", e);
    }
  }

  /** Leaves the folder in place at the end. */
  public void keep() {
    keep = true;
  }

  public Path folder() {
    return folder;
  }

  /** Starts a process with all its output in a log. */
  public Child start(String name, ProcessBuilder builder) {
    return launch(name, builder.redirectErrorStream(true), builder::redirectOutput);
  }

  /** Starts a process whose standard output the caller reads. */
  public Child startPiped(String name, ProcessBuilder builder) {
    return launch(name, builder, builder::redirectError);
  }

  /** Has this closed with the site, before everything that was started earlier. */
  public synchronized <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Ends all processes at once, which is quicker than the clean stop that closing gives them. */
  public synchronized void killAll() {
    children.forEach(Child::killFamily);
  }

  /** Fails if a process has ended unasked. */
  public synchronized void checkAlive() {
    children.forEach(Child::checkAlive);
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    while (!owned.isEmpty()) {
      try {
        owned.pop().close();
      } catch (Exception e) {
        System.err.println("bench: while stopping: " + e.getMessage());
      }
    }
    closed = true;
    if (keep) {
      System.err.println("Kept " + folder);
    } else {
      deleteFolder();
    }
  }

  private synchronized Child launch(String name, ProcessBuilder builder, Consumer<File> logTo) {
    if (closed) {
      throw new BenchException("the run was stopped");
    }
    Path log = folder.resolve(children.size() + "-" + name + ".log");
    logTo.accept(log.toFile());
    try {
      Child child = own(new Child(name, builder.start(), log));
      children.add(child);
      return child;
    } catch (IOException e) {
      throw new BenchException("cannot start " + name, e);
    }
  }

  private void closeOnExit() {
    exiting = true;
    close();
  }

  private void deleteFolder() {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException | UncheckedIOException e) {
      System.err.println("bench: cannot delete " + folder + ": " + e.getMessage());
    }
  }
}
