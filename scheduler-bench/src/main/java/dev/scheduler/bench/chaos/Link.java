package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * A TCP proxy on loopback. While it is cut it passes nothing and refuses nothing, as a dead network
 * does.
 */
final class Link implements AutoCloseable {
  private final ServerSocket listener;
  private final int port;
  private volatile boolean cut;

  /** Leads from a port of {@code host} to the same port of 127.0.0.1. */
  Link(String host, int port) {
    this.port = port;
    try {
      listener = new ServerSocket(port, 50, InetAddress.getByName(host));
    } catch (IOException e) {
      throw new BenchException("cannot listen on " + host + ":" + port, e);
    }
    spawn(this::accept);
  }

  void cut(boolean value) {
    cut = value;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (!listener.isClosed()) {
        Socket near = listener.accept();
        spawn(() -> connect(near));
      }
    } catch (IOException closed) {
      cut = false;
    }
  }

  private void connect(Socket near) {
    awaitWhole();
    try (near;
        Socket far = new Socket(InetAddress.getLoopbackAddress(), port)) {
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      spawn(() -> pump(far, near));
      pump(near, far);
    } catch (IOException refused) {
      // Whoever connected sees the connection end.
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[32 * 1024];
    try (from;
        to) {
      for (int read = 0; read >= 0; ) {
        to.getOutputStream().write(buffer, 0, read);
        read = from.getInputStream().read(buffer);
        awaitWhole();
      }
    } catch (IOException ended) {
      // Closing both sockets passes the end on.
    }
  }

  private void awaitWhole() {
    while (cut) {
      Time.pause(0.05);
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "link");
    thread.setDaemon(true);
    thread.start();
  }
}
