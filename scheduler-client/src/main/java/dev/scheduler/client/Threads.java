package dev.scheduler.client;

/** Starts a worker's background threads. */
final class Threads {
  private Threads() {}

  /** A daemon, since only the worker's own thread decides how long the process must live. */
  static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
