package dev.scheduler.server.access;

/** What a route asks of its caller. */
public enum Need {
  NOTHING,
  /** Looks at the service as a whole. */
  OBSERVE,
  /** Reads a tenant's tasks or schedules. The route checks the tenant. */
  READ,
  /** Reads the inputs of a task. A worker must show the token of its live attempt. */
  INPUTS,
  /** Publishes records. The route checks their tenants and pools. */
  SUBMIT,
  /** Changes a tenant's tasks or schedules. The route checks the tenant and the pool. */
  WRITE,
  /** Polls for tasks. The route checks the pool. */
  POLL,
  /** Reports results. An attempt's token shows that the caller was given that attempt. */
  REPORT,
  ADMINISTER
}
