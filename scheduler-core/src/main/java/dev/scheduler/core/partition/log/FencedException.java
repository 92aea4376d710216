package dev.scheduler.core.partition.log;

/** Another owner has taken the partition over, so this one may confirm nothing more. */
public final class FencedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  FencedException(int partition, long ours, long current) {
    super("partition " + partition + " is at epoch " + current + ", past this owner's " + ours);
  }
}
