package dev.scheduler.bench.chaos.history;

/** An entry of the service's list of rejections. */
public record Rejection(long at, int partition, String reason) {
  public boolean reportsLoss() {
    return reason.startsWith("records-lost:");
  }
}
